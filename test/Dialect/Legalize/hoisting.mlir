// RUN: sbf-opt %s --legalize-apply --legalize-clean-up --legalize-verify | FileCheck %s

llvm.func @use(i64) -> i1

// The expansion leaves the loop, and is skipped along with it.
// CHECK-LABEL: llvm.func @expansion
// CHECK: llvm.cond_br %arg2, ^[[BEFORE:.*]], ^
// CHECK-NEXT: ^[[BEFORE]]:
// CHECK-COUNT-4: llvm.mul
// CHECK: llvm.br ^[[LOOP:.*]](%arg0 : i64)
// CHECK-NEXT: ^[[LOOP]](
// CHECK-NEXT: llvm.xor
// CHECK-NEXT: llvm.call @use
llvm.func @expansion(%a: i64, %b: i64, %enters: i1) {
  llvm.cond_br %enters, ^loop(%a : i64), ^done
^loop(%x: i64):
  %high = sbf.umulh %a, %b
  %next = llvm.xor %x, %high : i64
  %again = llvm.call @use(%next) : (i64) -> i1
  llvm.cond_br %again, ^loop(%next : i64), ^done
^done:
  llvm.return
}

// A division that may fault, a single op, and what only some rounds run.
// CHECK-LABEL: llvm.func @what_stays
// CHECK: llvm.br ^[[LOOP:.*]]
// CHECK-NEXT: ^[[LOOP]]:
// CHECK-NEXT: llvm.xor
// CHECK-NEXT: llvm.call @use
// CHECK-NEXT: llvm.udiv
// CHECK: llvm.cond_br
// CHECK-COUNT-4: llvm.mul
llvm.func @what_stays(%a: i64, %b: i64) {
  llvm.br ^loop
^loop:
  %single = llvm.xor %a, %b : i64
  %first = llvm.call @use(%single) : (i64) -> i1
  %quotient = llvm.udiv %a, %b : i64
  %square = llvm.mul %quotient, %quotient : i64
  %sometimes = llvm.call @use(%square) : (i64) -> i1
  llvm.cond_br %sometimes, ^rare, ^loop
^rare:
  %high = sbf.umulh %a, %b
  %again = llvm.call @use(%high) : (i64) -> i1
  llvm.cond_br %again, ^loop, ^done
^done:
  llvm.return
}

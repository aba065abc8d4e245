// RUN: sbf-opt %s --rules %S/Inputs/toy.mlir --legalize-apply=target=toy \
// RUN:   --legalize-clean-up=target=toy --legalize-verify=target=toy | FileCheck %s

// CHECK-LABEL: llvm.func @cheapest_legal_rewrite
// CHECK-NEXT: %[[TWICE:.*]] = llvm.add %arg0, %arg0
// CHECK-NEXT: llvm.add %[[TWICE]], %[[TWICE]]
// CHECK-NEXT: llvm.return
llvm.func @cheapest_legal_rewrite(%x: i32) -> i32 {
  %two = llvm.mlir.constant(2 : i32) : i32
  %r = llvm.shl %x, %two : i32
  llvm.return %r : i32
}

// CHECK-LABEL: llvm.func @guards
// CHECK-NOT: llvm.cond_br
// CHECK: llvm.xor
// CHECK-NEXT: llvm.return
llvm.func @guards(%x: i8) -> i64 {
  %two = llvm.mlir.constant(2 : i8) : i8
  %marked = llvm.or %x, %two : i8
  %wide = llvm.sext %marked : i8 to i64
  %size = "llvm.intr.abs"(%wide) <{is_int_min_poison = false}> : (i64) -> i64
  %r = "llvm.intr.cttz"(%size) <{is_zero_poison = false}> : (i64) -> i64
  llvm.return %r : i64
}

// CHECK-LABEL: llvm.func @helper
// CHECK-NEXT: llvm.call @swap_bytes
llvm.func @helper(%x: i16) -> i16 {
  %r = llvm.intr.bswap(%x) : (i16) -> i16
  llvm.return %r : i16
}

// The helper is legalized too.
// CHECK: llvm.func internal @swap_bytes
// CHECK: llvm.mul

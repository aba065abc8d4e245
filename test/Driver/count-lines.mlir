// RUN: sbf-opt %s --sbf-count-lines | FileCheck %s --implicit-check-not=sbf.count
// RUN: sbf-opt %s --sbf-count-lines --convert-sbf-to-llvm | FileCheck %s --check-prefix=LOG

// A line is counted once in a block, and not again where it only continues.
// CHECK: sbf.count "a.c", 2
// CHECK-NEXT: llvm.add
// CHECK-NEXT: sbf.count "a.c", 3
// CHECK-NEXT: llvm.mul
// CHECK: llvm.xor
// CHECK-NEXT: sbf.count "a.c", 4
// CHECK-NEXT: llvm.return

// LOG: %[[LINE:.*]] = llvm.mlir.constant(2 : i64)
// LOG: llvm.call @sol_log_64_(%{{.*}}, %{{.*}}, %[[LINE]],
llvm.func @f(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64 loc("a.c":1:1)
  %sum = llvm.add %x, %one : i64 loc("a.c":2:1)
  %product = llvm.mul %sum, %x : i64 loc("a.c":3:1)
  llvm.br ^next loc("a.c":2:9)
^next:
  %result = llvm.xor %product, %x : i64 loc("a.c":2:12)
  llvm.return %result : i64 loc("a.c":4:1)
}

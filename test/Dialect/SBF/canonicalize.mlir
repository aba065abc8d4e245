// RUN: sbf-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @high_products_fold
// CHECK-DAG: %[[UNSIGNED:.*]] = llvm.mlir.constant(4 : i64)
// CHECK-DAG: %[[SIGNED:.*]] = llvm.mlir.constant(-1 : i64)
// CHECK: return %[[UNSIGNED]], %[[SIGNED]]
func.func @high_products_fold() -> (i64, i64) {
  %ones = arith.constant -1 : i64
  %five = arith.constant 5 : i64
  %unsigned = sbf.umulh %ones, %five
  %signed = sbf.smulh %ones, %five
  return %unsigned, %signed : i64, i64
}

// CHECK-LABEL: func @unused_syscalls_stay
// CHECK-NEXT: sbf.sol_get_stack_height
// CHECK-NEXT: return
func.func @unused_syscalls_stay(%p: !llvm.ptr) {
  %height = sbf.sol_get_stack_height
  %word = sbf.load %p[0] : i64
  return
}

// RUN: sbf-opt %s --convert-llvm-to-sbf | FileCheck %s

// CHECK-NOT: llvm.func @sol_sha256
// CHECK-NOT: llvm.func @sbf.smulh
llvm.func @sol_sha256(!llvm.ptr, i64, !llvm.ptr) -> i64
llvm.func @sbf.smulh(i64, i64) -> i64

// CHECK: llvm.func @sol_log_(i32)
llvm.func @sol_log_(i32)
llvm.func @abort() {
  llvm.return
}

// CHECK-LABEL: llvm.func @main
// CHECK-NEXT: %[[STATUS:.*]] = sbf.sol_sha256 %arg0, %arg1, %arg0
// CHECK-NEXT: sbf.smulh %[[STATUS]], %arg1
// CHECK-NEXT: llvm.call @sol_log_
// CHECK-NEXT: llvm.call @abort
llvm.func @main(%p: !llvm.ptr, %n: i64, %narrow: i32) {
  %status = llvm.call @sol_sha256(%p, %n, %p) : (!llvm.ptr, i64, !llvm.ptr) -> i64
  %high = llvm.call @sbf.smulh(%status, %n) : (i64, i64) -> i64
  llvm.call @sol_log_(%narrow) : (i32) -> ()
  llvm.call @abort() : () -> ()
  llvm.return
}

// RUN: sbf-opt %s --sbf-optimize | FileCheck %s --implicit-check-not=@helper
// RUN: sbf-opt %s --sbf-optimize=whole-program=false | FileCheck %s --check-prefix=LIBRARY
// RUN: not sbf-opt %s --sbf-optimize=opt=9 2>&1 | FileCheck %s --check-prefix=LEVEL

// LIBRARY: llvm.func {{.*}}@helper
// LEVEL: error: unknown optimisation level '9'
llvm.func @helper(%p: !llvm.ptr) -> i64 {
  %word = sbf.load %p[0] : i64
  llvm.return %word : i64
}

// A log leaves memory as it was, and another program may not.
// CHECK-LABEL: @entrypoint
// CHECK: %[[BEFORE:.*]] = llvm.load %arg0
// CHECK-NEXT: sbf.sol_log_ %arg0, %[[BEFORE]]
// CHECK-NEXT: sbf.sol_invoke_signed_c %arg1, %arg1, %[[BEFORE]], %arg1, %[[BEFORE]]
// CHECK-NEXT: %[[AFTER:.*]] = llvm.load %arg0
// CHECK-NEXT: llvm.return %[[AFTER]]
llvm.func @entrypoint(%input: !llvm.ptr, %data: !llvm.ptr) -> i64 {
  %first = llvm.call @helper(%input) : (!llvm.ptr) -> i64
  sbf.sol_log_ %input, %first
  %second = llvm.call @helper(%input) : (!llvm.ptr) -> i64
  sbf.sol_invoke_signed_c %data, %data, %second, %data, %second
  %third = llvm.call @helper(%input) : (!llvm.ptr) -> i64
  llvm.return %third : i64
}

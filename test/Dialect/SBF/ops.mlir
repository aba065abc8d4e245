// RUN: sbf-opt %s | sbf-opt | FileCheck %s

// CHECK-LABEL: func @syscalls
func.func @syscalls(%p: !llvm.ptr, %n: i64) -> i64 {
  // CHECK: sbf.sol_log_ %arg0, %arg1
  sbf.sol_log_ %p, %n
  // CHECK: sbf.sol_log_compute_units_{{$}}
  sbf.sol_log_compute_units_
  // CHECK: %{{.*}} = sbf.sol_sha256 %arg0, %arg1, %arg0
  %status = sbf.sol_sha256 %p, %n, %p
  // CHECK: sbf.abort
  sbf.abort
  return %status : i64
}

// CHECK-LABEL: func @intrinsics
func.func @intrinsics(%a: i64, %b: i64) -> (i64, i64) {
  // CHECK: sbf.umulh %arg0, %arg1
  %unsigned = sbf.umulh %a, %b
  // CHECK: sbf.smulh %arg0, %arg1
  %signed = sbf.smulh %a, %b
  return %unsigned, %signed : i64, i64
}

// CHECK-LABEL: func @hint
func.func @hint(%holds: i1) {
  // CHECK: sbf.usually %arg0
  sbf.usually %holds
  return
}

// CHECK-LABEL: func @memory
func.func @memory(%p: !llvm.ptr) {
  // CHECK: %[[VALUE:.*]] = sbf.load %arg0[80] : i128
  %value = sbf.load %p[80] : i128
  // CHECK: sbf.store %[[VALUE]], %arg0[-8] : i128
  sbf.store %value, %p[-8] : i128
  return
}

// RUN: sbf-opt %s --split-input-file --convert-sbf-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @calls
// CHECK-NEXT: llvm.call @sol_log_(%arg0, %arg1) : (!llvm.ptr, i64) -> ()
// CHECK-NEXT: llvm.call @sol_log_(%arg0, %arg1)
// CHECK-NEXT: %[[HIGH:.*]] = llvm.call @sbf.umulh(%arg1, %arg1) : (i64, i64) -> i64
// CHECK-NEXT: llvm.return %[[HIGH]]
// CHECK: llvm.func @sol_log_(!llvm.ptr, i64)
// CHECK-NEXT: llvm.func @sbf.umulh(i64, i64) -> i64
llvm.func @calls(%p: !llvm.ptr, %n: i64) -> i64 {
  sbf.sol_log_ %p, %n
  sbf.sol_log_ %p, %n
  %high = sbf.umulh %n, %n
  llvm.return %high : i64
}

// -----

// CHECK-LABEL: llvm.func @memory
// CHECK-NEXT: %[[OFFSET:.*]] = llvm.mlir.constant(-3 : i64)
// CHECK-NEXT: %[[ADDRESS:.*]] = llvm.getelementptr %arg0[%[[OFFSET]]] : {{.*}}, i8
// CHECK-NEXT: %[[VALUE:.*]] = llvm.load %[[ADDRESS]] {alignment = 1 : i64}
// CHECK-NEXT: llvm.store %[[VALUE]], %arg0 {alignment = 1 : i64} : i32
llvm.func @memory(%p: !llvm.ptr) {
  %value = sbf.load %p[-3] : i32
  sbf.store %value, %p[0] : i32
  llvm.return
}

// -----

// CHECK: llvm.func internal @[[OWN:abort_[0-9]+]]()
// CHECK-LABEL: llvm.func @own_function_makes_way
// CHECK-NEXT: llvm.call @[[OWN]]()
// CHECK-NEXT: llvm.call @abort()
llvm.func internal @abort() {
  llvm.return
}
llvm.func @own_function_makes_way() {
  llvm.call @abort() : () -> ()
  sbf.abort
  llvm.return
}

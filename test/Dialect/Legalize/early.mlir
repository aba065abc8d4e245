// RUN: cd %S && sbf-opt %s --legalize-apply="stage=early rules=Inputs/early.mlir" | FileCheck %s
// RUN: cd %S && sbf-opt %s --llvm-to-legalized="rules=Inputs/early.mlir trace-rules" 2>&1 | FileCheck %s --check-prefix=BOTH

// Only the early rule fires, on an input that LLVM may now see branched on.
// CHECK-LABEL: llvm.func @magnitude(%arg0: i64) -> i128
// CHECK: %[[X:.*]] = llvm.freeze %arg0
// CHECK: llvm.icmp "slt" %[[X]]
// CHECK: llvm.zext %{{.*}} : i64 to i128

// LLVM makes the intrinsic again, and the final stage has the last word.
// BOTH-COUNT-2: remark: @abs_by_sign
// BOTH: llvm.func {{.*}}@magnitude
// BOTH-NOT: llvm.intr.abs
llvm.func @magnitude(%x: i64) -> i128 {
  %size = "llvm.intr.abs"(%x) <{is_int_min_poison = false}> : (i64) -> i64
  %r = llvm.zext %size : i64 to i128
  llvm.return %r : i128
}

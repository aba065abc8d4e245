; Loop passes can leave a branch whose weights are all 0, which MLIR refuses.
; RUN: sbf build %s -O0 --emit legalized | FileCheck %s

; CHECK: llvm.cond_br %{{[a-z0-9]+}}, ^
define i64 @entrypoint(ptr %input) {
  %flag = load i1, ptr %input
  br i1 %flag, label %yes, label %no, !prof !0
yes:
  ret i64 1
no:
  ret i64 0
}

!0 = !{!"branch_weights", i32 0, i32 0}

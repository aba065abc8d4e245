; What rustc says of a load or a parameter reaches the rules and the back end.
; RUN: sbf build %s -O0 --emit legalized | FileCheck %s --check-prefix=RULES
; RUN: sbf build %s -O0 --emit llvm | FileCheck %s

; RULES-LABEL: @tag(
; RULES: llvm.load {{.*}}sbf.nonnull
; RULES: llvm.load {{.*}}sbf.range = #llvm.constant_range<i8, 0, 3>
; CHECK-LABEL: @tag(ptr noalias nonnull
; CHECK: load ptr, {{.*}} !nonnull
; CHECK: load i8, {{.*}} !range ![[RANGE:[0-9]+]]
define i8 @tag(ptr noalias nonnull %holder) {
  %place = load ptr, ptr %holder, !nonnull !0, !noundef !0
  %tag = load i8, ptr %place, !range !1, !noundef !0
  ret i8 %tag
}

; Neither sign needs a fix.
; RULES-LABEL: @divide(
; RULES-NOT: llvm.cond_br
; RULES: llvm.udiv
; RULES-NEXT: llvm.return
define i64 @divide(ptr %left, ptr %right) {
  %a = load i64, ptr %left, !range !2, !noundef !0
  %b = load i64, ptr %right, !range !2, !noundef !0
  %quotient = sdiv i64 %a, %b
  ret i64 %quotient
}

; This load may have been moved above its guard.
; CHECK-LABEL: @speculated(
; CHECK-NOT: !range
; CHECK: ret i8
define i8 @speculated(ptr %place) {
  %tag = load i8, ptr %place, !range !1
  ret i8 %tag
}

; CHECK: ![[RANGE]] = !{i8 0, i8 3}
!0 = !{}
!1 = !{i8 0, i8 3}
!2 = !{i64 1, i64 1000}

; RUN: sbf-llc -stop-after=sbf-split-returns %s | FileCheck %s

; CHECK: br i1 %c, label %[[FAILS:.*]], label %works
; CHECK: works:
; CHECK-NEXT: %[[RESULT:.*]] = insertvalue { i64, i64 } { i64 0, i64 poison }, i64 %a, 1
; CHECK-NEXT: ret { i64, i64 } %[[RESULT]]
; CHECK: [[FAILS]]:
; CHECK-NEXT: ret { i64, i64 } { i64 12, i64 poison }
define { i64, i64 } @code_and_value(i1 %c, i64 %a) {
start:
  br i1 %c, label %end, label %works
works:
  br label %end
end:
  %code = phi i64 [12, %start], [0, %works]
  %value = phi i64 [poison, %start], [%a, %works]
  %half = insertvalue { i64, i64 } poison, i64 %code, 0
  %whole = insertvalue { i64, i64 } %half, i64 %value, 1
  ret { i64, i64 } %whole
}

; RUN: sbf-llc -stop-after=sbf-split-edges %s | FileCheck %s

; CHECK: br i1 %c, label %[[EDGE:.*]], label %arm
; CHECK: phi i64 [ %a, %[[EDGE]] ], [ 0, %arm ]
define void @triangle(i1 %c, i64 %a, ptr %out) {
start:
  br i1 %c, label %join, label %arm
arm:
  br label %join
join:
  %chosen = phi i64 [%a, %start], [0, %arm]
  store i64 %chosen, ptr %out
  ret void
}

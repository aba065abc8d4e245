; RUN: sbf-llc -stop-after=sbf-lower-switches %s | FileCheck %s

; Four keys that are all there can be take two tests each.
; CHECK-LABEL: @dense
; CHECK-COUNT-3: icmp
; CHECK-NOT: {{icmp|switch}}
define i64 @dense(i64 %x) {
  %key = and i64 %x, 3
  switch i64 %key, label %d [i64 0, label %a i64 1, label %b i64 2, label %c]
a:
  ret i64 5
b:
  ret i64 9
c:
  ret i64 2
d:
  ret i64 7
}

; CHECK-LABEL: @favourite
; CHECK: icmp
; CHECK-SAME: eq i64 %key, 20
define i64 @favourite(i64 %key) {
  switch i64 %key, label %d [i64 10, label %a i64 20, label %b i64 30, label %c], !prof !0
a:
  ret i64 5
b:
  ret i64 9
c:
  ret i64 2
d:
  ret i64 7
}

!0 = !{!"branch_weights", i32 1, i32 1, i32 100, i32 1}

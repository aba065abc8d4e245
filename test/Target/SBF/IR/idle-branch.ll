; RUN: sbf-llc -O2 %s | FileCheck %s
; RUN: sbf-llc -O0 %s | FileCheck %s --check-prefix=O0

; O0-LABEL: same_block:
; O0-NOT: jeq
; O0: exit
define i64 @same_block(i64 %x) {
  %c = icmp eq i64 %x, 5
  br i1 %c, label %end, label %end
end:
  ret i64 %x
}

; CHECK-LABEL: same_result:
; CHECK-NOT: {{jeq|jne}}
define i64 @same_result(i64 %x) {
  %c = icmp eq i64 %x, 5
  br i1 %c, label %one, label %other
one:
  ret i64 3
other:
  ret i64 3
}

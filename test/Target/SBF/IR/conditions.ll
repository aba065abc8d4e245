; Shaping and expanding conditions, and splitting returns.
; RUN: sbf-llc %s | FileCheck %s

; CHECK-LABEL: carry:
; CHECK: jge r2, r3, [[SKIP:.*]]
; CHECK-NEXT: add64 r0, 1
; CHECK-NEXT: [[SKIP]]:
; CHECK-NEXT: exit
define i64 @carry(i64 %high, i64 %sum, i64 %low) {
  %wrapped = icmp ult i64 %sum, %low
  %carry = zext i1 %wrapped to i64
  %result = add i64 %high, %carry
  ret i64 %result
}

; CHECK-LABEL: selects_share_a_jump:
; CHECK: {{jeq|jne}} r1, 0
; CHECK-NOT: {{jeq|jne}}
; CHECK: exit
define void @selects_share_a_jump(i64 %x, i64 %a, i64 %b, ptr %out) {
  %zero = icmp eq i64 %x, 0
  %low = select i1 %zero, i64 1, i64 %a
  store i64 %a, ptr %out
  %high = select i1 %zero, i64 2, i64 %b
  store volatile i64 %low, ptr %out
  store volatile i64 %high, ptr %out
  ret void
}

; CHECK-LABEL: range:
; CHECK: ldxb [[BYTE:r[0-9]]], [r1+0]
; CHECK-NEXT: jlt [[BYTE]], 48, [[NO:.*]]
; CHECK-NEXT: jge [[BYTE]], 58, [[NO]]
; CHECK-NEXT: mov64 r0, 5
; CHECK-NEXT: exit
; CHECK-NEXT: [[NO]]:
; CHECK-NEXT: mov64 r0, 9
; CHECK-NEXT: exit
define i64 @range(ptr %text) {
  %byte = load i8, ptr %text
  %digit = add i8 %byte, -48
  %is_digit = icmp ult i8 %digit, 10
  %result = select i1 %is_digit, i64 5, i64 9
  ret i64 %result
}

; CHECK-LABEL: bytes_are_not_sign_extended:
; CHECK-NOT: {{lsh|arsh}}
; CHECK: .size
define i64 @bytes_are_not_sign_extended(ptr %text) {
  %byte = load i8, ptr %text
  switch i8 %byte, label %other [i8 -100, label %a  i8 9, label %b  i8 50, label %a
                                 i8 90, label %b  i8 -3, label %b  i8 120, label %a]
a:
  ret i64 1
b:
  ret i64 2
other:
  %negative = icmp slt i8 %byte, 0
  %result = select i1 %negative, i64 3, i64 4
  ret i64 %result
}

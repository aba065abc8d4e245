; RUN: sbf-llc %s | FileCheck %s --check-prefixes=CHECK,V3
; RUN: sbf-llc -mcpu=v2 %s | FileCheck %s --check-prefixes=CHECK,V2

; CHECK-LABEL: known_zeros:
; CHECK: ldxb r0, [r1+0]
; CHECK-NEXT: or64 r0, 1
; CHECK-NEXT: exit
define i64 @known_zeros(ptr %p) {
  %byte = load i8, ptr %p
  %odd = or i8 %byte, 1
  %wide = zext i8 %odd to i64
  ret i64 %wide
}

; CHECK-LABEL: unread_bits:
; CHECK-NOT: {{lsh|arsh}}
; CHECK: stxb
define void @unread_bits(ptr %p, i16 %x, i64 %y) {
  %wide = sext i16 %x to i64
  %sum = add i64 %wide, %y
  %byte = trunc i64 %sum to i8
  store i8 %byte, ptr %p
  ret void
}

; CHECK-LABEL: zero_extended_sum:
; V3: add64 r1, r2
; V3-NEXT: mov32 r0, r1
; V2: add32 r0, r2
; CHECK-NEXT: exit
define i64 @zero_extended_sum(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %wide = zext i32 %sum to i64
  ret i64 %wide
}

; CHECK-LABEL: signed_index:
; V3: add32 [[INDEX:r[0-9]]], 0
; V3: [[LOOP:.LBB.*]]:
; V3-NOT: add32 {{.*}}, 0
; V3: mul32 [[INDEX]], 2
; V3-NOT: add32 {{.*}}, 0
; V3: [[LOOP]]
define void @signed_index(ptr %p, i32 %first) {
start:
  br label %loop
loop:
  %index = phi i32 [%first, %start], [%next, %loop]
  %element = getelementptr i8, ptr %p, i32 %index
  %byte = load i8, ptr %element
  %next = shl i32 %index, 1
  %again = icmp ne i8 %byte, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; RUN: sbf-llc %s -stop-after=sbf-simplify-assembly | FileCheck %s

; CHECK-LABEL: @inputs
; CHECK: asm sideeffect "", "i,r,*m"(i64 3, i64 %x, ptr elementtype(i8) %p)
define void @inputs(i64 %x, ptr %p) {
  call void asm sideeffect "", "imr,imr,*mr"(i64 3, i64 %x, ptr elementtype({ i8, i64 }) %p)
  ret void
}

; CHECK-LABEL: @tied_output
; CHECK: %[[WORD:.*]] = zext i32 %x to i64
; CHECK: %[[BOTH:.*]] = call { i64, i8 } asm "", "=r,=r,0"(i64 %[[WORD]])
; CHECK: %[[FIRST:.*]] = extractvalue { i64, i8 } %[[BOTH]], 0
; CHECK: %[[HALF:.*]] = trunc i64 %[[FIRST]] to i32
; CHECK: store i32 %[[HALF]], ptr %p
; CHECK: %[[SECOND:.*]] = extractvalue { i64, i8 } %[[BOTH]], 1
; CHECK: ret i8 %[[SECOND]]
define i8 @tied_output(i32 %x, ptr %p) {
  %byte = call i8 asm "", "=*imr,=r,0"(ptr elementtype(i32) %p, i32 %x)
  ret i8 %byte
}

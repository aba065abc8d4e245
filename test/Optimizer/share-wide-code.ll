; RUN: sbf build %s --emit llvm | FileCheck %s

; CHECK-NOT: @short
; CHECK: define {{.*}} @long(
; CHECK-NOT: @short
define internal i64 @short(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result
}

define internal i64 @long(ptr %in) {
  %x = load i256, ptr %in
  %square = mul i256 %x, %x
  %quotient = udiv i256 %square, 1000000000000000000
  %result = trunc i256 %quotient to i64
  ret i64 %result
}

define i64 @entrypoint(ptr %input, ptr %data) {
  %a = call i64 @long(ptr %input)
  %b = call i64 @long(ptr %data)
  %c = call i64 @short(i64 %a, i64 %b)
  %d = call i64 @short(i64 %c, i64 %b)
  ret i64 %d
}

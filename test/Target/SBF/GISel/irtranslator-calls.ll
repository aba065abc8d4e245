; RUN: sbf-llc -stop-after=irtranslator %s | FileCheck %s --check-prefixes=CHECK,FLAT
; RUN: sbf-llc -mcpu=v0 -stop-after=irtranslator %s | FileCheck %s --check-prefixes=CHECK,GAPS

declare void @seven(i64, i64, i64, i64, i64, i64, i64)
declare i64 @sol_log_(i32)

; CHECK-LABEL: name: arguments_in_memory
; FLAT: COPY $r10
; GAPS: [[AREA:%[0-9]+]]:_(p0) = G_FRAME_INDEX %stack.0
; GAPS: G_STORE
; CHECK: G_STORE
; FLAT: $r0 = COPY {{.*}}(s64)
; GAPS: $r0 = COPY [[AREA]]
; CHECK-NEXT: CALL @seven, csr_call, implicit $r1, {{.*}} implicit $r5, implicit $r0
define void @arguments_in_memory(i64 %x) {
  call void @seven(i64 %x, i64 %x, i64 %x, i64 %x, i64 %x, i64 %x, i64 %x)
  ret void
}

; CHECK-LABEL: name: unknown_callers_are_not_trusted
; CHECK-NOT: G_ASSERT_ZEXT
; CHECK: [[RESULT:%[0-9]+]]:_(s64) = G_SEXT
; CHECK-NEXT: $r0 = COPY [[RESULT]]
define signext i8 @unknown_callers_are_not_trusted(i8 zeroext %x) {
  ret i8 %x
}

; CHECK-LABEL: name: known_callers_are_trusted
; CHECK: G_ASSERT_ZEXT %{{[0-9]+}}, 8
define internal i8 @known_callers_are_trusted(i8 zeroext %x) {
  ret i8 %x
}

; CHECK-LABEL: name: syscall
; CHECK: G_ZEXT
; CHECK: SYSCALL @sol_log_, csr_syscall, implicit-def $r0, implicit $r1
define i64 @syscall(i32 %x) {
  %result = call i64 @sol_log_(i32 %x)
  ret i64 %result
}

; CHECK-LABEL: name: six_results
; CHECK: EXIT implicit $r0, implicit $r1, implicit $r2, implicit $r3, implicit $r4, implicit $r5
define [6 x i64] @six_results() {
  ret [6 x i64] zeroinitializer
}

; CHECK-LABEL: name: seven_results
; CHECK: [[OUT:%[0-9]+]]:_(p0) = COPY $r1
; CHECK-COUNT-7: G_STORE
; CHECK-NEXT: EXIT{{$}}
define [7 x i64] @seven_results() {
  ret [7 x i64] zeroinitializer
}

; CHECK-LABEL: name: indirect
; FLAT: CALLX_DST
; GAPS: CALLX_IMM
define void @indirect(ptr %callee) {
  call void %callee()
  ret void
}

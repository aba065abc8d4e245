; RUN: sbf-llc %s | FileCheck %s

@text = constant [2 x i8] c"hi"
declare void @sol_log_(ptr, i64)
declare i64 @sol_get_stack_height()

; CHECK-LABEL: zero_after_a_syscall:
; CHECK: mov64 r1, text
; CHECK-NEXT: mov64 r2, 2
; CHECK-NEXT: syscall sol_log_
; CHECK-NEXT: syscall sol_log_
; CHECK-NEXT: exit
define i64 @zero_after_a_syscall() {
  call void @sol_log_(ptr @text, i64 2)
  call void @sol_log_(ptr @text, i64 2)
  ret i64 0
}

; CHECK-LABEL: unknown_after_an_answer:
; CHECK: syscall sol_get_stack_height
; CHECK-NEXT: mov64 r0, 0
define i64 @unknown_after_an_answer() {
  call i64 @sol_get_stack_height()
  ret i64 0
}

; CHECK-LABEL: entrypoint:
; CHECK: ldxdw [[WORD:r[0-9]]], [r1+0]
; CHECK-NEXT: jne [[WORD]], 2, [[FAIL:.*]]
; CHECK-NEXT: ldxdw [[WORD:r[0-9]]], [r1+8]
; CHECK-NEXT: jne [[WORD]], 3, [[FAIL]]
; CHECK-NEXT: exit
; CHECK-NEXT: [[FAIL]]:
; CHECK-NEXT: mov64 r0, 1
; CHECK-NEXT: exit
define i64 @entrypoint(ptr %input) {
start:
  %first = load i64, ptr %input
  %matches = icmp eq i64 %first, 2
  br i1 %matches, label %more, label %done
more:
  %next = getelementptr i8, ptr %input, i64 8
  %second = load i64, ptr %next
  %differs = icmp ne i64 %second, 3
  %code = zext i1 %differs to i64
  br label %done
done:
  %result = phi i64 [1, %start], [%code, %more]
  ret i64 %result
}

declare i64 @check(ptr)
declare void @report(ptr) cold

; The address is computed on the rare paths alone, and a result of 0 stays in r0.
; CHECK-LABEL: rare_paths:
; CHECK-NOT: add64
; CHECK: call check
; CHECK-NEXT: jeq r0, 0, [[DONE:.*]]
; CHECK: [[DONE]]:
; CHECK-NEXT: exit
define i64 @rare_paths(ptr %p, i1 %early) {
start:
  %field = getelementptr i8, ptr %p, i64 8
  br i1 %early, label %first, label %go
go:
  %status = call i64 @check(ptr %p)
  %fine = icmp eq i64 %status, 0
  br i1 %fine, label %done, label %second
first:
  call void @report(ptr %field)
  ret i64 1
second:
  call void @report(ptr %field)
  %word = load i64, ptr %p
  %zero = icmp eq i64 %word, 5
  br i1 %zero, label %done, label %failed
failed:
  ret i64 2
done:
  ret i64 0
}

; RUN: sbf-llc -stop-after=sbf-prepare-calls %s | FileCheck %s

declare void @print(i64, ...)

; CHECK: define internal void @callee({{.*}}) [[CLOSED:#[0-9]+]]
; CHECK-LABEL: define void @caller
; CHECK: [[SLOTS:%.*]] = alloca [16 x i8]
; CHECK: load i64
; CHECK: load i8
; CHECK: call void @callee(ptr byval([9 x i8]) %{{[0-9]+}})
; CHECK: store i64 -1
; CHECK: store ptr %p
; CHECK: call void (i64, ...) @print(i64 0, ptr nest %{{[0-9]+}})
; CHECK: attributes [[CLOSED]] = { "sbf-closed" }
define void @caller(ptr %p) {
  call void @callee(ptr byval([9 x i8]) %p)
  call void (i64, ...) @print(i64 0, i32 signext -1, ptr %p)
  ret void
}

define internal void @callee(ptr byval([9 x i8]) %p) sspreq {
  ret void
}

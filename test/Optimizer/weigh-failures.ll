; RUN: sbf build %s --emit llvm | FileCheck %s

; An error code of a callee that the entry function hands on is unlikely too.
; CHECK-LABEL: define {{.*}} @check
; CHECK: br i1 {{.*}} !prof ![[ODDS:[0-9]+]]
; CHECK: ![[ODDS]] = !{!"branch_weights", {{.*}}i32 2000
declare void @sol_log_compute_units_()

define i64 @check(ptr %data) noinline {
  %byte = load i8, ptr %data
  %is_bad = icmp ugt i8 %byte, 9
  br i1 %is_bad, label %bad, label %good
bad:
  ret i64 12
good:
  call void @sol_log_compute_units_()
  ret i64 0
}

define i64 @entrypoint(ptr %input, ptr %data) {
  %code = call i64 @check(ptr %data)
  ret i64 %code
}

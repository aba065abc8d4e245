; A switch on a tag in memory keeps the cases that some caller stores.
; RUN: sbf build %s --emit llvm | FileCheck %s --implicit-check-not=1003

; CHECK-LABEL: @pruned(
; CHECK-DAG: i64 1001
; CHECK-DAG: i64 1002
define internal void @pruned(ptr noalias %enum) noinline {
  %niche = load i64, ptr %enum
  %tag = xor i64 %niche, 64
  switch i64 %tag, label %done [ i64 1, label %one
                                 i64 2, label %two
                                 i64 3, label %three ]
one:
  call void @sol_log_(ptr %enum, i64 1001)
  br label %done
two:
  call void @sol_log_data(ptr %enum, i64 1002)
  br label %done
three:
  call void @sol_set_return_data(ptr %enum, i64 1003)
  br label %done
done:
  ret void
}

; One of its callers may have changed the tag since it stored it.
; CHECK-LABEL: @whole(
; CHECK-DAG: i64 2001
; CHECK-DAG: i64 2002
; CHECK-DAG: i64 2003
define internal void @whole(ptr noalias %enum) noinline {
  %tag = load i64, ptr %enum
  switch i64 %tag, label %done [ i64 1, label %one
                                 i64 2, label %two
                                 i64 3, label %three ]
one:
  call void @sol_log_(ptr %enum, i64 2001)
  br label %done
two:
  call void @sol_log_data(ptr %enum, i64 2002)
  br label %done
three:
  call void @sol_set_return_data(ptr %enum, i64 2003)
  br label %done
done:
  ret void
}

define i64 @entrypoint(ptr %input) {
  %enum = alloca [64 x i8], align 8
  store i64 65, ptr %enum
  call void @pruned(ptr %enum)
  store i64 66, ptr %enum
  call void @pruned(ptr %enum)
  store i64 1, ptr %enum
  call void @whole(ptr %enum)
  store i64 2, ptr %enum
  %code = call i64 @sol_get_clock_sysvar(ptr %enum)
  call void @whole(ptr %enum)
  ret i64 %code
}

declare void @sol_log_(ptr, i64)
declare void @sol_log_data(ptr, i64)
declare void @sol_set_return_data(ptr, i64)
declare i64 @sol_get_clock_sysvar(ptr)

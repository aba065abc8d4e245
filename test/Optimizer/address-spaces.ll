; What rustc puts in a GPU's address spaces moves to the default one.
; RUN: sbf build %s -O0 --emit llvm | FileCheck %s --implicit-check-not=addrspace
; RUN: sed 's/^;OPTIMISED//' %s > %t.ll
; RUN: not sbf build %t.ll -o %t.so 2>&1 | FileCheck %s --check-prefix=REFUSED

target datalayout = "e-p:64:64-p1:64:64-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

; CHECK: @table = {{.*}} constant ptr @text
@table = addrspace(1) constant ptr addrspacecast (ptr addrspace(1) @text to ptr)
@text = addrspace(1) constant [2 x i8] c"hi"

; CHECK-LABEL: @entrypoint(
; CHECK: %[[SLOT:.*]] = alloca [16 x i8]
; CHECK: @sol_log_data(ptr %[[SLOT]],
; CHECK: @sol_log_data(ptr @table,
; REFUSED: error: 'entrypoint' has been optimised for a GPU
define i64 @entrypoint(ptr %input) {
  %slot = alloca [16 x i8], align 8, addrspace(5)
  %address = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
;OPTIMISED store i64 0, ptr addrspace(5) %slot
  call void @sol_log_data(ptr %address, i64 1)
  call void @sol_log_data(ptr addrspacecast (ptr addrspace(1) @table to ptr), i64 1)
  ret i64 0
}

declare void @sol_log_data(ptr, i64)

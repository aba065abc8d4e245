; What the linker is promised.
; RUN: sbf-llc -filetype=obj %s | llvm-readelf -h -r -x .text.f - | FileCheck %s --check-prefixes=CHECK,V3
; RUN: sbf-llc -mcpu=v2 -filetype=obj %s | llvm-readelf -h -r -x .text.f - | FileCheck %s --check-prefixes=CHECK,V2

; CHECK: Machine: {{.*}}BPF
; V3: Flags: 0x3
; V2: Flags: 0x2

; CHECK-LABEL: Relocation section '.rel.text.f'
; V3-NEXT: Offset
; V3-NEXT: 0000000000000004 {{.*}} R_BPF_64_ABS32 {{.*}} table
; V2: 0000000000000000 {{.*}} R_BPF_64_64 {{.*}} table
; CHECK-NEXT: R_BPF_64_64 {{.*}} state
; CHECK-NEXT: R_BPF_64_32 {{.*}} sol_log_
; CHECK-NEXT: R_BPF_64_32 {{.*}} g
; CHECK-NEXT: R_BPF_64_32 {{.*}} abort
; CHECK-LABEL: Relocation section '.rel.stack_sizes'
; CHECK: R_BPF_64_ABS64
; CHECK-LABEL: Relocation section '.rel.rodata.table'
; CHECK: R_BPF_64_ABS64 {{.*}} f

; V3: b7010000 08000000 18020000 00000000
; V3-NEXT: 00000000 00000000 85000000 ffffffff
; V3-NEXT: 85100000 ffffffff 85000000 ffffffff
; V2: b4010000 08000000 f7010000 00000000

@table = constant [2 x ptr] [ptr @f, ptr null]
@state = global i64 0
declare void @sol_log_(ptr, ptr)
declare void @g() noreturn

define void @f() {
  call void @sol_log_(ptr getelementptr (i8, ptr @table, i64 8), ptr @state)
  call void @g()
  unreachable
}

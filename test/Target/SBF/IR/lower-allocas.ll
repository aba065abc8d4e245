; RUN: sbf-llc %s | FileCheck %s --check-prefix=V3
; RUN: sbf-llc -mcpu=v1 %s | FileCheck %s --check-prefix=V1
; RUN: not sbf-llc -mcpu=v0 %s 2>&1 | FileCheck %s --check-prefix=V0

declare void @use(ptr)

; V3-LABEL: large:
; V3-COUNT-2: call +1
; V3-NEXT: exit
; V3-NEXT: mov64 r1, r10
; V3-NEXT: add64 r1, -9000
; V1-LABEL: large:
; V1: add64 r10, -9024
; V0: a local of 9000 bytes does not fit the 4096-byte pages of the SBPF v0 stack
define void @large() {
  %object = alloca [9000 x i8]
  call void @use(ptr %object)
  ret void
}

; V3-LABEL: dynamic:
; V3: mov64 r9, r10
; V3: jle [[EDGE:r[0-9]]], r10, +3
; V3-NEXT: call +1
; V3-NEXT: exit
; V3-NEXT: jgt [[EDGE]], r10, -3
; V1-LABEL: dynamic:
; V1: jge [[EDGE:r[0-9]]], r10, +2
; V1-NEXT: add64 r10, -512
; V1-NEXT: jlt [[EDGE]], r10, -2
define void @dynamic(i64 %size) {
  %object = alloca i8, i64 %size
  call void @use(ptr %object)
  ret void
}

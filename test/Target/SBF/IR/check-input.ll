; RUN: not sbf-llc %s 2>&1 | FileCheck %s

; CHECK: error: wide.c:3:5: in function wide {{.*}} SBPF v3 does not support values of type 'i128'
define void @wide(ptr %p) !dbg !3 {
  store i128 0, ptr %p, !dbg !4
  ret void
}

; CHECK: SBPF v3 does not support values of type '{ float }'
define void @unused_argument({float} %x) {
  ret void
}

; CHECK: SBPF v3 does not support 'sdiv'
define i64 @signed(i64 %x) {
  %y = sdiv i64 %x, 3
  ret i64 %y
}

; CHECK: SBPF v3 does not support 'llvm.ctpop.i64'
define i64 @intrinsic(i64 %x) {
  %y = call i64 @llvm.ctpop(i64 %x)
  ret i64 %y
}

; CHECK: SBPF v3 does not support atomic 'load'
define i64 @atomic(ptr %p) {
  %y = load atomic i64, ptr %p seq_cst, align 8
  ret i64 %y
}

; CHECK: SBPF v3 does not support a local of this size
define void @huge() {
  %object = alloca [4611686018427387904 x i8], i64 4
  ret void
}

; CHECK: SBPF v3 does not support values of type 'ptr addrspace(1)'
@elsewhere = addrspace(1) global i8 0
define ptr @within_a_constant() {
  ret ptr addrspacecast (ptr addrspace(1) @elsewhere to ptr)
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "wide.c", directory: "")
!3 = distinct !DISubprogram(name: "wide", file: !2, line: 2, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 3, column: 5, scope: !3)

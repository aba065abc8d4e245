// RUN: sbf-opt %s --sbf-call-c | FileCheck %s --check-prefix=SBF
// RUN: sbf-opt %s --sbf-call-c=triple=x86_64-linux-gnu | FileCheck %s --check-prefix=X86
// RUN: sbf-opt %s --sbf-call-c=triple=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM
// RUN: sbf-opt %s --sbf-call-c=triple=wasm32 | FileCheck %s --check-prefix=WASM
// RUN: not sbf-opt %s --sbf-call-c=triple=x86_64-pc-windows 2>&1 | FileCheck %s --check-prefix=OTHER

!mixed = !kernel.struct<"Mixed", x: f64, n: ui32>

// SBF: llvm.func @f(i8 {llvm.signext}, i64, !llvm.array<2 x i64>) -> !llvm.struct<(i64, i64)>
// X86: llvm.func @f(i8 {llvm.signext}, i64, f64, i64) -> !llvm.struct<(f64, i64)>
// ARM: llvm.func @f(i8 {llvm.signext}, i64, !llvm.array<2 x i64>) -> !llvm.array<2 x i64>
// WASM: llvm.func @f(!llvm.ptr {{.*}}llvm.sret{{.*}}, i8 {llvm.signext}, i32 {{.*}}, !llvm.ptr {{.*}}llvm.byval
// OTHER: error: cannot pass a struct by value on x86_64-pc-windows
llvm.func @declared(i8, i64, !llvm.ptr, !llvm.ptr) attributes {
  kernel.extern = "f", kernel.c_type = (si8, index, !mixed) -> !mixed}

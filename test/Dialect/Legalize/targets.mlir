// RUN: sbf-opt %s --legalize-apply=target=host --legalize-verify=target=host | FileCheck %s --check-prefixes=NATIVE,HOST
// RUN: sbf-opt %s --legalize-apply=target=wasm32 --legalize-verify=target=wasm32 | FileCheck %s --check-prefixes=NATIVE,WASM
// RUN: sbf-opt %s --legalize-apply="target=host rules=canonical_nans.mlir" | FileCheck %s --check-prefix=NAN
// RUN: sbf-opt %s --legalize-apply="target=host features=x86_64" | FileCheck %s --check-prefix=X86
// RUN: not sbf-opt %s --legalize-apply=target=v9 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: no rule file has a target named 'v9'

// HOST-LABEL: llvm.func @wide(%arg0: i128)
// HOST-NEXT: llvm.add %arg0, %arg0 : i128
// WASM-LABEL: llvm.func @wide(%arg0: i64, %arg1: i64)
llvm.func @wide(%x: i128) -> i128 {
  %r = llvm.add %x, %x : i128
  llvm.return %r : i128
}

// NATIVE-LABEL: llvm.func @floats(%arg0: f64) -> f64
// NATIVE-NEXT: llvm.fdiv
// NAN-LABEL: llvm.func @floats
// NAN: llvm.mlir.constant(9221120237041090560 : i64)
// NAN: %[[ANY:.*]] = llvm.fdiv
// NAN: llvm.bitcast %[[ANY]]
// NAN: llvm.select
llvm.func @floats(%x: f64) -> f64 {
  %r = llvm.fdiv %x, %x : f64
  llvm.return %r : f64
}

// NAN-LABEL: llvm.func @other_arities
// NAN: llvm.intr.sqrt
// NAN: llvm.select
// NAN: llvm.intr.fma
// NAN: llvm.select
llvm.func @other_arities(%x: f32) -> f32 {
  %root = llvm.intr.sqrt(%x) : (f32) -> f32
  %r = llvm.intr.fma(%x, %x, %root) : (f32, f32, f32) -> f32
  llvm.return %r : f32
}

// NATIVE-LABEL: llvm.func @as_a_kernel_stores
// NATIVE-NOT: llvm.call
// NATIVE: llvm.mlir.constant(2143289344 : i32)
// NATIVE-NOT: llvm.call
// NATIVE: llvm.select
llvm.func @as_a_kernel_stores(%x: f32) -> f32 {
  %r = llvm.call_intrinsic "llvm.canonicalize"(%x) : (f32) -> f32
  llvm.return %r : f32
}

// HOST-LABEL: llvm.func @high_word
// HOST: llvm.mul %{{.*}} : i128
llvm.func @high_word(%a: i64, %b: i64) -> i64 {
  %r = sbf.umulh %a, %b
  llvm.return %r : i64
}

// HOST-LABEL: llvm.func @lanes
// HOST: llvm.fcmp "uno" %arg0, %arg0 : vector<4xf64>
// HOST: llvm.select %{{.*}} : vector<4xi1>, vector<4xf64>
llvm.func @lanes(%x: vector<4xf64>) -> vector<4xf64> {
  %r = llvm.call_intrinsic "llvm.canonicalize"(%x) : (vector<4xf64>) -> vector<4xf64>
  llvm.return %r : vector<4xf64>
}

// X86-LABEL: llvm.func @divisions
// X86: llvm.inline_asm has_side_effects "divq $4"
// X86-NOT: @__sbf_udiv
// X86: llvm.call @__sbf_divide_words
llvm.func @divisions(%a: i128, %b: i128, %c: i192) -> i192 {
  %short = llvm.udiv %a, %b : i128
  %wide = llvm.zext %short : i128 to i192
  %r = llvm.urem %c, %wide : i192
  llvm.return %r : i192
}

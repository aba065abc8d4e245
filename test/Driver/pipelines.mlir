// RUN: sbf-opt %s --standard-to-llvm | FileCheck %s --check-prefix=LLVM
// RUN: sbf-opt %s --kernel-to-legalized | FileCheck %s --check-prefix=LEGAL \
// RUN:   --implicit-check-not=llvm.sdiv
// RUN: sbf-opt %s --sbf-mark-legalized=arch=v1 | FileCheck %s --check-prefix=MARK

// LLVM: llvm.func @entrypoint
// LLVM: sbf.load
// LLVM: llvm.sdiv
// LEGAL: sbf.legalized = "v3"
// LEGAL: llvm.udiv
// MARK: module attributes {sbf.legalized = "v1"}
func.func @entrypoint(%input: !llvm.ptr, %data: !llvm.ptr) -> i64 {
  %dividend = sbf.load %data[0] : i64
  %divisor = sbf.load %data[8] : i64
  %quotient = arith.divsi %dividend, %divisor : i64
  return %quotient : i64
}

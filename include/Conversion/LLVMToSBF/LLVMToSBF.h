//===- LLVMToSBF.h - Calls to sbf ops ---------------------------*- C++ -*-===//

#ifndef SBF_CONVERSION_LLVMTOSBF_LLVMTOSBF_H
#define SBF_CONVERSION_LLVMTOSBF_LLVMTOSBF_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sbf {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/LLVMToSBF/Passes.h.inc"

/// What the pass `convert-llvm-to-sbf` does.
void raiseSBFOps(mlir::ModuleOp Module);

} // namespace sbf

#endif // SBF_CONVERSION_LLVMTOSBF_LLVMTOSBF_H

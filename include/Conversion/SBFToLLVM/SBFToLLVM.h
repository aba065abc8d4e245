//===- SBFToLLVM.h - sbf ops to calls ---------------------------*- C++ -*-===//

#ifndef SBF_CONVERSION_SBFTOLLVM_SBFTOLLVM_H
#define SBF_CONVERSION_SBFTOLLVM_SBFTOLLVM_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sbf {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/SBFToLLVM/Passes.h.inc"

/// What the pass `convert-sbf-to-llvm` does.
mlir::LogicalResult lowerSBFOps(mlir::ModuleOp Module);

} // namespace sbf

#endif // SBF_CONVERSION_SBFTOLLVM_SBFTOLLVM_H

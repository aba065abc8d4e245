//===- Helpers.h - The functions that rules call ----------------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_HELPERS_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_HELPERS_H

#include "Dialect/Legalize/Transforms/RuleBook.h"

namespace sbf::legalize {

/// Adds the helpers that `Module` calls and lacks, and those that they call.
/// Each is given to `Prepare` before its own calls are looked at.
mlir::LogicalResult importHelpers(
    RuleBook &Book, mlir::ModuleOp Module,
    llvm::function_ref<mlir::LogicalResult(mlir::LLVM::LLVMFuncOp)> Prepare);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_HELPERS_H

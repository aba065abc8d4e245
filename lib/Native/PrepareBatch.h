//===- PrepareBatch.h - Readies a thunk's loop for vectors ------*- C++ -*-===//

#ifndef SBF_LIB_NATIVE_PREPAREBATCH_H
#define SBF_LIB_NATIVE_PREPAREBATCH_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// The metadata on a load of an item, which is there whatever a kernel checks.
inline constexpr llvm::StringLiteral ItemLoad = "sbf.item";

/// Runs just before LLVM's vectoriser.
struct PrepareBatchPass : llvm::PassInfoMixin<PrepareBatchPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_NATIVE_PREPAREBATCH_H

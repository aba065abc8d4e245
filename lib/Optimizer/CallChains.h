//===- CallChains.h - Inline long chains of calls at once -------*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_CALLCHAINS_H
#define SBF_LIB_OPTIMIZER_CALLCHAINS_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// LLVM inlines from the leaves up, and simplifies all that it has gathered at
/// each step, so a chain of calls takes quadratic time. This inlines, from the
/// top down, each function that is called once and has a long chain below it.
struct FlattenCallChainsPass : llvm::PassInfoMixin<FlattenCallChainsPass> {
  llvm::PreservedAnalyses run(llvm::Module &Module,
                              llvm::ModuleAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_CALLCHAINS_H

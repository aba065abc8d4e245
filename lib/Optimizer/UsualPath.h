//===- UsualPath.h - Compile the usual case apart ---------------*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_USUALPATH_H
#define SBF_LIB_OPTIMIZER_USUALPATH_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// Makes two copies of a program that has `sbf.usually` hints. The one that
/// runs first takes each hint for granted. If one is wrong, nothing has been
/// changed yet, and the program starts again in the other copy, which is kept
/// small. A hint that may follow an effect is dropped.
struct UsualPathPass : llvm::PassInfoMixin<UsualPathPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_USUALPATH_H

//===- WeighFailures.h - Expect a program to succeed ------------*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_WEIGHFAILURES_H
#define SBF_LIB_OPTIMIZER_WEIGHFAILURES_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// Marks as unlikely each edge after which the program can only fail: by a
/// trap, or by a constant error code that the entry function is to return. A
/// call of a cold function counts as failing.
struct WeighFailuresPass : llvm::PassInfoMixin<WeighFailuresPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_WEIGHFAILURES_H

//===- OpenChecks.h - Overflow checks that a vector can make ----*- C++ -*-===//

#ifndef SBF_LIB_NATIVE_OPENCHECKS_H
#define SBF_LIB_NATIVE_OPENCHECKS_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// In a thunk's loop, rewrites checked sums and differences with comparisons,
/// since LLVM does not vectorise its own intrinsics for them.
struct OpenChecksPass : llvm::PassInfoMixin<OpenChecksPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_NATIVE_OPENCHECKS_H

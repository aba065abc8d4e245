//===- PropagateEqualities.h - Use what a check has settled -----*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_PROPAGATEEQUALITIES_H
#define SBF_LIB_OPTIMIZER_PROPAGATEEQUALITIES_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// Past a check that a value equals a constant, makes constants of what was
/// computed from it before the check. GVN does so only for what comes after.
/// An account's length is checked, and so the next account's offset is known.
struct PropagateEqualitiesPass : llvm::PassInfoMixin<PropagateEqualitiesPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_PROPAGATEEQUALITIES_H

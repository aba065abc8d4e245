//===- PruneVariants.h - Drop the cases that no caller passes ---*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_PRUNEVARIANTS_H
#define SBF_LIB_OPTIMIZER_PRUNEVARIANTS_H

#include "llvm/IR/PassManager.h"

namespace sbf {

struct PruneVariantsPass : llvm::PassInfoMixin<PruneVariantsPass> {
  llvm::PreservedAnalyses run(llvm::Module &Module,
                              llvm::ModuleAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_PRUNEVARIANTS_H

//===- ShareWideCode.h - Keep one copy of long arithmetic -------*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_SHAREWIDECODE_H
#define SBF_LIB_OPTIMIZER_SHAREWIDECODE_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// The inliner counts a division of 256 bits as one instruction. This keeps a
/// function with several callers apart if its wide arithmetic is so long that
/// a call adds little.
struct ShareWideCodePass : llvm::PassInfoMixin<ShareWideCodePass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_SHAREWIDECODE_H

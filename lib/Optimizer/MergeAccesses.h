//===- MergeAccesses.h - Fewer and wider loads and stores -------*- C++ -*-===//
//
// An access of any width and alignment is one instruction. Merged accesses
// touch exactly the bytes that the program did: one more may be a VM fault.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_OPTIMIZER_MERGEACCESSES_H
#define SBF_LIB_OPTIMIZER_MERGEACCESSES_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// Loads an integer at once that was put together from neighbouring pieces.
struct MergeLoadsPass : llvm::PassInfoMixin<MergeLoadsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

/// Joins neighbouring stores of constants, of the pieces of one integer, and of
/// what neighbouring loads gave. It hides values from other passes, so it is
/// late.
struct MergeStoresPass : llvm::PassInfoMixin<MergeStoresPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_MERGEACCESSES_H

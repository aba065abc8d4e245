//===- ShapeExits.h - Make error codes free on success ----------*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_SHAPEEXITS_H
#define SBF_LIB_OPTIMIZER_SHAPEEXITS_H

#include "llvm/IR/PassManager.h"

namespace sbf {

/// All of a function's error codes meet in one phi, which hides two savings
/// from LLVM. A test of a code that either way ends in returning it is dropped,
/// and a code that is chosen for one edge is chosen on that edge.
struct ShapeExitsPass : llvm::PassInfoMixin<ShapeExitsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &);
};

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_SHAPEEXITS_H

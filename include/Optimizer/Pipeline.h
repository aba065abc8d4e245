//===- Pipeline.h - What the optimisers of all targets share ----*- C++ -*-===//

#ifndef SBF_OPTIMIZER_PIPELINE_H
#define SBF_OPTIMIZER_PIPELINE_H

#include "Optimizer/Optimizer.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Passes/PassBuilder.h"

namespace sbf {

/// Runs LLVM's passes for `Level`, with those that `Extend` adds.
void runPipeline(llvm::Module &Module, llvm::TargetMachine &Machine,
                 OptLevel Level, const llvm::PipelineTuningOptions &Tuning,
                 const llvm::TargetLibraryInfoImpl &Library,
                 llvm::function_ref<void(llvm::PassBuilder &)> Extend);

} // namespace sbf

#endif // SBF_OPTIMIZER_PIPELINE_H

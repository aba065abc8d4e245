//===- Pipeline.cpp - Runs LLVM's passes, for any target ------------------===//

#include "Optimizer/Pipeline.h"

#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

/// Even unoptimised code keeps its scalars in registers, since a frame has
/// 4 KiB, and drops the branches that C relies on being dropped.
static ModulePassManager buildMinimalPipeline() {
  FunctionPassManager Functions;
  Functions.addPass(SROAPass(SROAOptions::PreserveCFG));
  Functions.addPass(LowerExpectIntrinsicPass());
  Functions.addPass(LowerConstantIntrinsicsPass());
  ModulePassManager Passes;
  Passes.addPass(AlwaysInlinerPass());
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Functions)));
  Passes.addPass(GlobalDCEPass());
  return Passes;
}

void sbf::runPipeline(Module &M, TargetMachine &Machine, OptLevel Level,
                      const PipelineTuningOptions &Tuning,
                      const TargetLibraryInfoImpl &Library,
                      function_ref<void(PassBuilder &)> Extend) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder(&Machine, Tuning);
  Functions.registerPass([&] { return TargetLibraryAnalysis(Library); });
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  Extend(Builder);

  if (Level == OptLevel::Size)
    for (Function &F : M)
      if (!F.isDeclaration() && !F.hasOptNone())
        F.addFnAttr(Attribute::OptimizeForSize);
  ModulePassManager Passes =
      Level == OptLevel::None
          ? buildMinimalPipeline()
          : Builder.buildPerModuleDefaultPipeline(Level == OptLevel::Size
                                                      ? OptimizationLevel::Os
                                                      : OptimizationLevel::O3);
  Passes.run(M, Modules);
}

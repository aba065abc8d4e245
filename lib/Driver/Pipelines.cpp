//===- Pipelines.cpp - The order of the passes ----------------------------===//

#include "Driver/Pipelines.h"

#include "Conversion/KernelToStandard/KernelToStandard.h"
#include "Dialect/Legalize/Transforms/Passes.h"
#include "Foreign/Foreign.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace sbf;

void sbf::buildKernelToSBF(OpPassManager &Passes,
                           const PipelineOptions &Options) {
  Passes.addPass(createNormalizeUseOrderPass());
  KernelToStandardPassOptions Lowering;
  llvm::Triple Native(Options.Triple);
  if (!Native.empty()) {
    Lowering.PointerBits =
        llvm::DataLayout(Native.computeDataLayout()).getPointerSizeInBits();
    Lowering.HeapInFrame = true;
    Lowering.VariablesInMemory = !Native.isWasm();
  }
  // A 64-bit processor has whole products and carries, and dislikes branches.
  Lowering.Speculate = Options.Level == "2" && !Native.isArch64Bit();
  Lowering.LogErrors = Options.LogErrors;
  buildKernelLoweringPipeline(Passes, Lowering);
}

void sbf::buildStandardToLLVM(OpPassManager &Passes,
                              const PipelineOptions &Options) {
  Passes.addPass(createConvertFuncToLLVMPass());
  Passes.addPass(createArithToLLVMConversionPass());
  Passes.addPass(createConvertControlFlowToLLVMPass());
  Passes.addPass(createUBToLLVMConversionPass());
  Passes.addPass(createReconcileUnrealizedCastsPass());
  Passes.addPass(foreign::createCallCPass({Options.Triple}));
}

void sbf::buildLegalize(OpPassManager &Passes, const PipelineOptions &Options) {
  legalize::ApplyPassOptions Apply;
  Apply.Target = Options.Arch;
  Apply.RuleFiles = llvm::to_vector(Options.Rules);
  Apply.Trace = Options.TraceRules;
  Apply.Features = llvm::to_vector(Options.Features);
  if (Options.Level == "s")
    Apply.Features.push_back("small");
  OptimizePassOptions Again{Options.Arch, Options.Level,
                            /*WholeProgram=*/false, Options.Triple};
  Passes.addPass(
      legalize::createEarlyPass(Apply, [Again](OpPassManager &Nested) {
        Nested.addPass(createOptimizePass(Again));
      }));
  Passes.addPass(legalize::createApplyPass(Apply));
  // The clean-up counts compute units. LLVM's own back ends have theirs.
  if (Options.Level != "0" && Options.Triple.empty())
    Passes.addPass(legalize::createCleanUpPass(
        {Apply.Target, Apply.RuleFiles, Apply.Trace}));
  buildVerifyLegal(Passes, Options);
  Passes.addPass(createMarkLegalizedPass({Options.Arch}));
}

void sbf::buildVerifyLegal(OpPassManager &Passes,
                           const PipelineOptions &Options) {
  Passes.addPass(legalize::createVerifyPass(
      {Options.Arch, llvm::to_vector(Options.Rules)}));
}

static void buildKernelToLegalized(OpPassManager &Passes,
                                   const PipelineOptions &Options) {
  buildKernelToSBF(Passes, Options);
  buildStandardToLLVM(Passes, Options);
  Passes.addPass(createOptimizePass(
      {Options.Arch, Options.Level, /*WholeProgram=*/true, Options.Triple}));
  buildLegalize(Passes, Options);
}

void sbf::registerPipelines() {
  using Registration = PassPipelineRegistration<PipelineOptions>;
  [[maybe_unused]] static Registration All[] = {
      {"kernel-to-sbf", "Lower kernels to arith, cf, func and sbf",
       buildKernelToSBF},
      {"standard-to-llvm", "Lower arith, cf and func to the LLVM dialect",
       buildStandardToLLVM},
      {"llvm-to-legalized", "Apply the rules and verify the result",
       buildLegalize},
      {"kernel-to-legalized",
       "Run kernel-to-sbf, standard-to-llvm, sbf-optimize and "
       "llvm-to-legalized",
       buildKernelToLegalized}};
}

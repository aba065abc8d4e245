//===- Optimizer.cpp - LLVM's optimiser, set up for SBF -------------------===//

#include "Optimizer/Optimizer.h"

#include "CallChains.h"
#include "MergeAccesses.h"
#include "Optimizer/Pipeline.h"
#include "PropagateEqualities.h"
#include "PruneVariants.h"
#include "ShapeExits.h"
#include "ShareWideCode.h"
#include "Steps.h"
#include "Support/SecurityText.h"
#include "Support/Verification.h"
#include "Target/SBF/SBF.h"
#include "UsualPath.h"
#include "WeighFailures.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace sbf;

/// The library functions whose meaning LLVM may use, and that it may call. It
/// recognises them only while they have no body.
static constexpr std::pair<LibFunc, StringLiteral> KnownFunctions[] = {
    {LibFunc_memcpy, "memcpy"}, {LibFunc_memmove, "memmove"},
    {LibFunc_memset, "memset"}, {LibFunc_memcmp, "memcmp"},
    {LibFunc_bcmp, "bcmp"},     {LibFunc_strlen, "strlen"}};

Expected<OptLevel> sbf::parseOptLevel(StringRef Name) {
  if (Name == "0")
    return OptLevel::None;
  if (Name == "2")
    return OptLevel::ComputeUnits;
  if (Name == "s")
    return OptLevel::Size;
  return createStringError("unknown optimisation level '" + Name +
                           "'; choose 0, 2 or s");
}

Error sbf::verify(const Module &M) {
  std::string Problems;
  raw_string_ostream Stream(Problems);
  bool BrokenDebugInfo;
  if (verifyModule(M, &Stream, &BrokenDebugInfo))
    return createStringError("invalid LLVM IR: " + StringRef(Problems).rtrim());
  return Error::success();
}

namespace {

/// One settled check makes the next address a constant, and so settles the next
/// check. LLVM's fixed sequence follows such a chain for a step or two.
struct SettleChecksPass : PassInfoMixin<SettleChecksPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    constexpr unsigned MaxRounds = 4;
    FunctionPassManager Round;
    Round.addPass(PropagateEqualitiesPass());
    Round.addPass(InstCombinePass());
    Round.addPass(GVNPass());
    Round.addPass(JumpThreadingPass());
    for (unsigned Count = 0, Blocks = ~0U;
         Count != MaxRounds && F.size() < Blocks && F.size() > 1; ++Count) {
      Blocks = F.size();
      Round.run(F, Analyses);
    }
    return PreservedAnalyses::none();
  }
};

} // namespace

static void addOwnPasses(PassBuilder &Builder) {
  // Failures are weighed before they become selects, and again once inlining
  // has shown more of them.
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, auto) {
    Passes.addPass(FlattenCallChainsPass());
    FunctionPassManager First;
    First.addPass(LowerExpectIntrinsicPass());
    First.addPass(SROAPass(SROAOptions::ModifyCFG));
    Passes.addPass(createModuleToFunctionPassAdaptor(std::move(First)));
    Passes.addPass(WeighFailuresPass());
  });
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, auto...) {
        Passes.addPass(WeighFailuresPass());
      });
  // Loads merge before the unroller and the inliner weigh them, and again
  // after.
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, auto...) {
        Passes.addPass(createModuleToFunctionPassAdaptor(MergeLoadsPass()));
        Passes.addPass(UsualPathPass());
      });
  Builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &Passes, auto) {
        Passes.addPass(MergeLoadsPass());
        Passes.addPass(SettleChecksPass());
        Passes.addPass(ShareWideCodePass());
      });
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, auto...) {
        Passes.addPass(PruneVariantsPass());
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, auto...) {
        FunctionPassManager Last;
        Last.addPass(MergeLoadsPass());
        Last.addPass(MergeStoresPass());
        Last.addPass(ShapeExitsPass());
        Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Last)));
      });
}

static void runPasses(Module &M, TargetMachine &Machine, OptLevel Level) {
  TargetLibraryInfoImpl Library(Machine.getTargetTriple());
  Library.disableAllFunctions();
  for (auto [Known, Name] : KnownFunctions)
    if (GlobalValue *Own = M.getNamedValue(Name); !Own || Own->isDeclaration())
      Library.setAvailable(Known);

  PipelineTuningOptions Tuning;
  Tuning.LoopInterleaving = false;
  Tuning.LoopVectorization = false;
  Tuning.SLPVectorization = false;
  Tuning.CallGraphProfile = false;

  if (Level != OptLevel::ComputeUnits)
    dropHints(M);
  runPipeline(M, Machine, Level, Tuning, Library, addOwnPasses);
}

static void keepSecurityText(Module &M) {
  SmallVector<GlobalValue *, 1> Kept;
  for (GlobalVariable &Global : M.globals()) {
    Constant *Value =
        Global.hasInitializer() ? Global.getInitializer() : nullptr;
    // Older releases of rustc wrap a string in a struct.
    if (isa_and_present<ConstantStruct>(Value))
      Value = Value->getAggregateElement(0U);
    if (auto *Bytes = dyn_cast_if_present<ConstantDataSequential>(Value);
        Bytes && holdsSecurityText(Bytes->getRawDataValues()))
      Kept.push_back(&Global);
  }
  if (!Kept.empty())
    appendToUsed(M, Kept);
}

Error sbf::optimize(Module &M, TargetMachine &Machine,
                    const OptimizerOptions &Options) {
  // What other objects call may be the library's to define.
  for (StringRef Name : Options.Imports)
    if (!M.getNamedValue(Name))
      M.getOrInsertFunction(Name, Type::getVoidTy(M.getContext()));
  moveLargeLocalsToHeap(M, Machine);
  auto Known = to_vector_of<StringRef>(make_second_range(KnownFunctions));
  erase_if(Known,
           [&](StringRef Name) { return is_contained(Options.Imports, Name); });
  if (Error Failure = linkLibrary(M, Machine, Known))
    return Failure;
  for (StringRef Name : Options.Imports)
    if (GlobalValue *Needed = M.getNamedValue(Name);
        Needed->hasLinkOnceLinkage())
      Needed->setLinkage(GlobalValue::WeakODRLinkage);

  keepSecurityText(M);
  canonicalizeSyscalls(M);
  completeEntrypoint(M);
  if (M.getContext().getDiagHandlerPtr()->HasErrors)
    return Error::success();
  if (Function *Entry = M.getFunction(EntrySymbol);
      Options.WholeProgram && Entry && !Entry->isDeclaration())
    internalizeModule(M, [&](const GlobalValue &Global) {
      return &Global == Entry ||
             is_contained(Options.Imports, Global.getName());
    });

  runPasses(M, Machine, Options.Level);
  // The rules replace every direct call of these, so they rarely need a body.
  SmallVector<StringRef> Replaced;
  for (StringRef Name : {"memcmp", "bcmp"})
    if (Function *F = M.getFunction(Name);
        F && F->arg_size() == 3 && !F->hasAddressTaken())
      Replaced.push_back(Name);
  if (Error Failure = linkLibrary(M, Machine, Replaced))
    return Failure;
  // Constants that have been propagated may turn out to be hashes.
  canonicalizeSyscalls(M);
  packVariadicArguments(M);
  return shouldVerify() ? verify(M) : Error::success();
}

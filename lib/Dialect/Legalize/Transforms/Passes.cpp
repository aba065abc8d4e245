//===- Passes.cpp - Applies the rules, cleans up and verifies -------------===//

#include "Dialect/Legalize/Transforms/Passes.h"

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "Dialect/Legalize/Transforms/Emitter.h"
#include "Dialect/Legalize/Transforms/Helpers.h"
#include "Dialect/Legalize/Transforms/Hoisting.h"
#include "Dialect/Legalize/Transforms/Memory.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "mlir/Dialect/DLTI/DLTI.h"

namespace sbf::legalize {
#define GEN_PASS_DEF_APPLYPASS
#define GEN_PASS_DEF_CLEANUPPASS
#define GEN_PASS_DEF_VERIFYPASS
#include "Dialect/Legalize/Transforms/Passes.h.inc"
} // namespace sbf::legalize

using namespace mlir;
using namespace sbf::legalize;

namespace {

/// Null unless a tool has asked for the option.
const std::vector<std::string> *FilesOfTool = nullptr;

/// An analysis only so that it outlives a pass: the files are read once.
class RuleBookCache {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RuleBookCache)

  explicit RuleBookCache(Operation *Module) : Loc(Module->getLoc()) {}
  bool isInvalidated(const AnalysisManager::PreservedAnalyses &) {
    return false;
  }

  RuleBook *get(const std::string &Target, std::vector<std::string> Files) {
    if (FilesOfTool)
      llvm::append_range(Files, *FilesOfTool);
    std::vector<std::string> Wanted = Files;
    Wanted.push_back(Target);
    if (std::exchange(Loaded, Wanted) != Wanted)
      Book = RuleBook::load(Loc, Target, Files);
    return Book.get();
  }

private:
  Location Loc;
  std::vector<std::string> Loaded;
  std::unique_ptr<RuleBook> Book;
};

EmitterOptions getEmitterOptions(Stage At, bool Trace) {
  EmitterOptions Options{At, /*UseRewrites=*/At != Stage::Early, nullptr};
  if (Trace)
    Options.OnFire = [](const Rule &Fired, Operation *Op) {
      SmallString<32> Storage;
      emitRemark(Op->getLoc())
          << "@" << Fired.Name << " replaces '" << getRuleKey(Op, Storage)
          << "' of type "
          << FunctionType::get(Op->getContext(), Op->getOperandTypes(),
                               Op->getResultTypes());
    };
  return Options;
}

struct ApplyPass : sbf::legalize::impl::ApplyPassBase<ApplyPass> {
  using Base::Base;

  FailureOr<bool> apply() {
    ModuleOp Module = getOperation();
    if (StageName != "early" && StageName != "final")
      return emitError(Module.getLoc(), "the stage is 'early' or 'final'");
    Stage At = StageName == "early" ? Stage::Early : Stage::Final;
    RuleBook *Book = getAnalysis<RuleBookCache>().get(Target, *RuleFiles);
    if (!Book)
      return failure();
    for (const std::string &Feature : Features)
      Book->addFeature(Feature);
    if (At == Stage::Early && !Book->hasEarlyRules())
      return false;

    EmitterOptions Options = getEmitterOptions(At, Trace);
    bool AnyFired = false;
    auto Sweep = [&](LLVM::LLVMFuncOp Function) -> LogicalResult {
      FailureOr<bool> Fired = sweep(*Book, Function, Options);
      AnyFired |= succeeded(Fired) && *Fired;
      return Fired;
    };
    for (auto Function : Module.getOps<LLVM::LLVMFuncOp>())
      if (failed(Sweep(Function)))
        return failure();
    if (AnyFired && failed(importHelpers(*Book, Module, Sweep)))
      return failure();
    return AnyFired;
  }

  void runOnOperation() override {
    FailureOr<bool> Fired = apply();
    if (failed(Fired))
      return signalPassFailure();
    if (!*Fired || !AddOptimizer)
      return;
    OpPassManager Passes(ModuleOp::getOperationName());
    AddOptimizer(Passes);
    if (failed(runPipeline(Passes, getOperation())))
      signalPassFailure();
  }

  std::function<void(OpPassManager &)> AddOptimizer;
};

struct CleanUpPass : sbf::legalize::impl::CleanUpPassBase<CleanUpPass> {
  using Base::Base;

  /// Each round is linear, and few functions need more than three.
  static constexpr int MaxRounds = 10;

  LogicalResult cleanUp(RuleBook &Book, LLVM::LLVMFuncOp Function,
                        const EmitterOptions &Options) {
    Region &Body = Function.getBody();
    int64_t Budget = 64;
    for (Operation &Op : Body.getOps())
      Budget += isDebugRecord(&Op) || isa<LLVM::ConstantOp>(Op) ? 0 : 2;
    simplifyControlFlow(Body);
    for (int Round = 1;; ++Round) {
      if (failed(sweep(Book, Function, Options)))
        return failure();
      bool Changed = simplifyControlFlow(Body);
      if (Round == MaxRounds)
        break;
      Changed |= promoteSlots(Body);
      Changed |= branchOnConditions(Body);
      Changed |= threadJumps(Body, Budget);
      if (!Changed)
        break;
      simplifyControlFlow(Body);
    }
    hoistInvariants(Book, Body);
    overlapSlots(Body);
    return success();
  }

  void runOnOperation() override {
    RuleBook *Book = getAnalysis<RuleBookCache>().get(Target, *RuleFiles);
    if (!Book)
      return signalPassFailure();
    SymbolTable Globals(getOperation());
    EmitterOptions Options = getEmitterOptions(Stage::CleanUp, Trace);
    Options.Globals = &Globals;
    for (auto Function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (!Function.isExternal() && failed(cleanUp(*Book, Function, Options)))
        return signalPassFailure();
  }
};

struct VerifyPass : sbf::legalize::impl::VerifyPassBase<VerifyPass> {
  using Base::Base;

  static LogicalResult verify(RuleBook &Book, LLVM::LLVMFuncOp Function) {
    SmallVector<Type> Types(Function.getArgumentTypes());
    llvm::append_range(Types, Function.getResultTypes());
    for (Block &Code : Function.getBody()) {
      llvm::append_range(Types, Code.getArgumentTypes());
      for (Operation &Op : Code)
        if (!Book.isLegal(&Op))
          return reportIllegal(Book, &Op);
    }
    for (Type T : Types)
      if (!Book.isLegal(T))
        return emitError(Function.getLoc())
               << "the target " << Book.getTargetName()
               << " does not support the type " << T << " in @"
               << Function.getName();
    return success();
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    RuleBook *Book = getAnalysis<RuleBookCache>().get(Target, *RuleFiles);
    if (!Book)
      return signalPassFailure();
    for (Operation &Op : getOperation()) {
      auto Function = dyn_cast<LLVM::LLVMFuncOp>(Op);
      if (!isa_and_present<LLVM::LLVMDialect>(Op.getDialect())) {
        emitError(Op.getLoc()) << "'" << Op.getName()
                               << "' must first be lowered to the LLVM dialect";
        signalPassFailure();
      } else if (Function &&
                 (failed(verify(*Book, Function)) || Book->hasFailed())) {
        signalPassFailure();
      }
    }
  }
};

} // namespace

std::unique_ptr<Pass> sbf::legalize::createEarlyPass(
    ApplyPassOptions Options,
    std::function<void(OpPassManager &)> AddOptimizer) {
  Options.StageName = "early";
  auto Early = std::make_unique<ApplyPass>(std::move(Options));
  Early->AddOptimizer = std::move(AddOptimizer);
  return Early;
}

void sbf::legalize::registerRulesOption() {
  static llvm::cl::list<std::string> Files(
      "rules", llvm::cl::value_desc("file"),
      llvm::cl::desc("A further rule file, for every pass"));
  FilesOfTool = &Files;
}

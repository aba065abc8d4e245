// KernelToStandard.cpp - Replaces each `kernel.func` with a `func.func`.

#include "Conversion/KernelToStandard/KernelToStandard.h"

#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "ErrorLine.h"
#include "FunctionLowering.h"
#include "mlir/Pass/PassManager.h"

namespace sbf {
#define GEN_PASS_DEF_KERNELTOSTANDARDPASS
#include "Conversion/KernelToStandard/Passes.h.inc"
} // namespace sbf

using namespace mlir;
using namespace sbf::kernel;

/// Fails at the first call that closes a cycle.
static LogicalResult refuseRecursion(ArrayRef<FuncOp> Kernels) {
  enum State : uint8_t { Unseen, Running, Done };
  DenseMap<StringAttr, std::pair<State, SmallVector<CallOp>>> Graph;
  for (FuncOp Kernel : Kernels)
    Graph[Kernel.getSymNameAttr()].second =
        llvm::to_vector(Kernel.getBody().getOps<CallOp>());
  for (FuncOp Root : Kernels) {
    SmallVector<StringAttr> Stack = {Root.getSymNameAttr()};
    while (!Stack.empty()) {
      auto &[Progress, Calls] = Graph[Stack.back()];
      Progress = Calls.empty() ? Done : Running;
      if (Progress == Done) {
        Stack.pop_back();
        continue;
      }
      CallOp Call = Calls.pop_back_val();
      Stack.push_back(Call.getCalleeAttr().getAttr());
      if (Graph[Stack.back()].first == Running)
        return emitError(Call.getLoc())
               << "this call makes '" << Call.getCallee()
               << "' recursive, and the VM's stack is too shallow for that; "
                  "write a loop";
    }
  }
  return success();
}

static void makeInternal(func::FuncOp Function) {
  Function.setPrivate();
  Function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(Function.getContext(), LLVM::Linkage::Internal));
}

/// Puts `Entry` behind a function of its name that logs its error.
static void logErrorNames(ModuleState &Shared, func::FuncOp Entry) {
  OpBuilder Builder(Entry);
  auto Wrapper = func::FuncOp::create(Builder, Entry.getLoc(), Entry.getName(),
                                      Entry.getFunctionType());
  Entry.setName("kernel.program.body");
  makeInternal(Entry);
  Emitter E(Shared, Wrapper);
  Value Code =
      func::CallOp::create(E, Entry, Wrapper.getArguments()).getResult(0);
  Block *Failed = E.addBlock();
  E.continueIf(E.cmp(Emitter::Comparison::eq, Code, 0), Failed,
               Emitter::OddsOfSuccess);
  E.leave(Code);
  E.setInsertionPointToEnd(Failed);
  emitErrorLine(E, Code);
  E.leave(Code);
}

namespace {
struct KernelToStandard
    : sbf::impl::KernelToStandardPassBase<KernelToStandard> {
  using Base::Base;
  LogicalResult convert(ModuleOp Module);
  void runOnOperation() override {
    if (failed(convert(getOperation())))
      signalPassFailure();
  }
};
} // namespace

LogicalResult KernelToStandard::convert(ModuleOp Module) {
  auto Kernels = llvm::to_vector(Module.getOps<FuncOp>());
  if (PointerBits != 32 && PointerBits != 64)
    return Module.emitError("pointer-bits must be 32 or 64");
  if (failed(refuseRecursion(Kernels)))
    return failure();

  // A program exports its entry alone. The prefix keeps the other kernels
  // apart from the C library and the syscalls.
  ModuleState Shared(Module,
                     {PointerBits, ResultsInMemory, Speculate, LogErrors});
  bool IsProgram = llvm::any_of(Kernels, [](FuncOp K) { return K.getEntry(); });
  auto IsExported = [&](FuncOp K) {
    return IsProgram ? K.getEntry() : K.isPublic();
  };
  OpBuilder Builder(Module.getContext());
  for (FuncOp Kernel : Kernels)
    Shared.Names[Kernel.getSymNameAttr()] = Builder.getStringAttr(
        (IsExported(Kernel) ? "" : "kernel.") + Kernel.getName());

  func::FuncOp NamesErrors;
  for (FuncOp Kernel : Kernels) {
    if (failed(RangeAnalysis::checkInput(Kernel)))
      return failure();
    Builder.setInsertionPoint(Kernel);
    auto Lowered = func::FuncOp::create(
        Builder, Kernel.getLoc(), Shared.Names.at(Kernel.getSymNameAttr()),
        lowerFunctionType(Kernel, Shared));
    if (!IsExported(Kernel))
      makeInternal(Lowered);
    if (Kernel->hasAttr("kernel.cold"))
      Lowered->setAttr("passthrough",
                       Builder.getStrArrayAttr({"cold", "noinline"}));
    if (Kernel.getEntry() && Kernel.getNamesErrors())
      NamesErrors = Lowered;
    if (failed(FunctionLowering(Shared, Kernel, Lowered).run()))
      return failure();
  }
  if (NamesErrors)
    logErrorNames(Shared, NamesErrors);
  for (FuncOp Kernel : Kernels)
    Kernel.erase();
  return success();
}

void sbf::buildKernelLoweringPipeline(
    OpPassManager &Passes, const KernelToStandardPassOptions &Options) {
  Passes.addPass(createBuildProgramPass());
  OpPassManager &Kernel = Passes.nest<FuncOp>();
  // Expansion looks for slice bounds that share a value, and adds constants and
  // comparisons that are worth sharing in turn.
  Kernel.addPass(createSimplifyPass());
  Kernel.addPass(createExpandPass());
  Kernel.addPass(createSimplifyPass());
  Passes.addPass(createKernelToStandardPass(Options));
}

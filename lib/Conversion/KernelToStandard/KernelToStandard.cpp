//===- KernelToStandard.cpp - From `kernel.func` to `func.func` -----------===//

#include "Conversion/KernelToStandard/KernelToStandard.h"

#include "Dialect/Kernel/IR/Exports.h"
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

/// The kernels that make bytes, and those that call them.
static DenseSet<StringAttr> findHeapUsers(ArrayRef<FuncOp> Kernels) {
  DenseMap<StringAttr, SmallVector<StringAttr>> Callers;
  SetVector<StringAttr> Users;
  for (FuncOp Kernel : Kernels)
    for (Operation &Op : Kernel.getOps())
      if (auto Call = dyn_cast<CallOp>(Op))
        Callers[Call.getCalleeAttr().getAttr()].push_back(Kernel.getNameAttr());
      else if (isa<BytesConcatOp, ToBytesOp>(Op))
        Users.insert(Kernel.getNameAttr());
  for (size_t Next = 0; Next < Users.size(); ++Next)
    Users.insert_range(Callers.lookup(Users[Next]));
  return {Users.begin(), Users.end()};
}

/// Only the boundary knows an export's signature.
static LogicalResult refuseCallsOfExports(ModuleOp Module) {
  SymbolTable Symbols(Module);
  for (FuncOp Kernel : Module.getOps<FuncOp>())
    for (CallOp Call : Kernel.getOps<CallOp>())
      if (isExport(Symbols.lookup<FuncOp>(Call.getCallee())))
        return Call.emitOpError("cannot call an export");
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
  if (failed(refuseRecursion(Kernels)) || failed(refuseCallsOfExports(Module)))
    return failure();

  // Where there is an entry or an export, no other kernel is public. The prefix
  // keeps those apart from the C library and the syscalls.
  ModuleState Shared(Module, {PointerBits, HeapInFrame, Speculate, LogErrors,
                              VariablesInMemory});
  auto IsOutermost = [](FuncOp K) { return K.getEntry() || isExport(K); };
  bool HasOutermost = llvm::any_of(Kernels, IsOutermost);
  auto IsExported = [&](FuncOp K) {
    return HasOutermost ? IsOutermost(K) : K.isPublic();
  };
  if (HeapInFrame && llvm::any_of(Kernels, isExport) &&
      llvm::none_of(Kernels, std::mem_fn(&FuncOp::getEntry)))
    Shared.UsesHeap = findHeapUsers(Kernels);
  OpBuilder Builder(Module.getContext());
  for (FuncOp Kernel : Kernels)
    Shared.Names[Kernel.getSymNameAttr()] = Builder.getStringAttr(
        (IsExported(Kernel) ? "" : "kernel.") + getExportName(Kernel));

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
  Passes.addPass(createBuildGridsPass());
  Passes.addPass(createBuildProgramPass());
  OpPassManager &Kernel = Passes.nest<FuncOp>();
  // Expansion looks for slice bounds that share a value, and adds constants and
  // comparisons that are worth sharing in turn.
  Kernel.addPass(createSimplifyPass());
  Kernel.addPass(createExpandPass());
  Kernel.addPass(createSimplifyPass());
  Passes.addPass(createKernelToStandardPass(Options));
}

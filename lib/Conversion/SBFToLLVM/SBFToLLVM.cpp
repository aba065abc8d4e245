//===- SBFToLLVM.cpp - Lower sbf ops to calls, loads and stores -----------===//

#include "Conversion/SBFToLLVM/SBFToLLVM.h"

#include "Dialect/SBF/IR/SBFOps.h"
#include "mlir/IR/PatternMatch.h"

namespace sbf {
#define GEN_PASS_DEF_CONVERTSBFTOLLVM
#include "Conversion/SBFToLLVM/Passes.h.inc"
} // namespace sbf

using namespace mlir;
using namespace sbf;

static void lowerAccess(MemoryAccessOpInterface Access,
                        RewriterBase &Rewriter) {
  Value Address = Access.getAccessAddress().get();
  if (int64_t Offset = Access.getAccessOffset()) {
    Value Bytes = LLVM::ConstantOp::create(Rewriter, Access.getLoc(),
                                           Rewriter.getI64Type(), Offset);
    Address = LLVM::GEPOp::create(Rewriter, Access.getLoc(), Address.getType(),
                                  Rewriter.getI8Type(), Address, Bytes);
  }
  Value Data = Access.getAccessData();
  if (Access.isStore())
    Rewriter.replaceOpWithNewOp<LLVM::StoreOp>(Access, Data, Address,
                                               /*alignment=*/1);
  else
    Rewriter.replaceOpWithNewOp<LLVM::LoadOp>(Access, Data.getType(), Address,
                                              /*alignment=*/1);
}

/// Only a log outlasts a transaction that fails.
static Operation *lowerCount(CountOp Count, RewriterBase &Rewriter) {
  SmallVector<Value> Words;
  for (uint64_t Word : std::array<uint64_t, 5>{
           CounterMarker, Count.getFileKey(), Count.getLine()})
    Words.push_back(LLVM::ConstantOp::create(Rewriter, Count.getLoc(),
                                             Rewriter.getI64Type(),
                                             static_cast<int64_t>(Word)));
  Operation *Log = createSyscall(Rewriter, Count.getLoc(),
                                 *lookupSyscall("sol_log_64_"), Words);
  Rewriter.eraseOp(Count);
  Rewriter.setInsertionPoint(Log);
  return Log;
}

/// The declaration that stands for `Op`, which is added on first use.
static FailureOr<LLVM::LLVMFuncOp> declare(Operation *Op,
                                           SymbolTable &Symbols) {
  MLIRContext *Context = Op->getContext();
  const Syscall *Call = getSyscall(Op);
  StringRef Name = Call ? StringRef(Call->Name) : Op->getName().getStringRef();
  auto Signature = LLVM::LLVMFunctionType::get(
      Op->getNumResults() ? Op->getResult(0).getType()
                          : LLVM::LLVMVoidType::get(Context),
      llvm::to_vector(Op->getOperandTypes()));

  if (Operation *Existing = Symbols.lookup(Name)) {
    auto Function = dyn_cast<LLVM::LLVMFuncOp>(Existing);
    if (Function && Function.isExternal() &&
        Function.getFunctionType() == Signature)
      return Function;
    // A program's own `abort` is not the syscall.
    if (failed(Symbols.renameToUnique(Existing, {})))
      return Existing->emitError("'") << Name << "' is the name of a syscall";
  }
  OpBuilder Builder(Context);
  auto Function = LLVM::LLVMFuncOp::create(Builder, Builder.getUnknownLoc(),
                                           Name, Signature);
  Symbols.insert(Function);
  return Function;
}

LogicalResult sbf::lowerSBFOps(ModuleOp Module) {
  SmallVector<Operation *> Ops;
  Module.walk([&](Operation *Op) {
    if (isa_and_present<SBFDialect>(Op->getDialect()))
      Ops.push_back(Op);
  });

  SymbolTable Symbols(Module);
  IRRewriter Rewriter(Module.getContext());
  for (Operation *Op : Ops) {
    Rewriter.setInsertionPoint(Op);
    if (auto Access = dyn_cast<MemoryAccessOpInterface>(Op)) {
      lowerAccess(Access, Rewriter);
      continue;
    }
    if (auto Count = dyn_cast<CountOp>(Op))
      Op = lowerCount(Count, Rewriter);
    FailureOr<LLVM::LLVMFuncOp> Callee = declare(Op, Symbols);
    if (failed(Callee))
      return failure();
    Rewriter.replaceOpWithNewOp<LLVM::CallOp>(Op, *Callee, Op->getOperands());
  }
  return success();
}

namespace {
struct ConvertSBFToLLVM : sbf::impl::ConvertSBFToLLVMBase<ConvertSBFToLLVM> {
  void runOnOperation() override {
    if (failed(lowerSBFOps(getOperation())))
      signalPassFailure();
  }
};
} // namespace

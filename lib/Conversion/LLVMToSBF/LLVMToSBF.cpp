//===- LLVMToSBF.cpp - Raise calls to sbf ops -----------------------------===//

#include "Conversion/LLVMToSBF/LLVMToSBF.h"

#include "Dialect/SBF/IR/SBFOps.h"
#include "mlir/IR/PatternMatch.h"

namespace sbf {
#define GEN_PASS_DEF_CONVERTLLVMTOSBF
#include "Conversion/LLVMToSBF/Passes.h.inc"
} // namespace sbf

using namespace mlir;
using namespace sbf;

static LLVM::LLVMFunctionType getSignature(const Syscall &Call,
                                           MLIRContext *Context) {
  Type Word = IntegerType::get(Context, 64);
  SmallVector<Type> Arguments;
  for (Syscall::Usage Use : Call.getArguments())
    Arguments.push_back(Use == Syscall::Usage::Word
                            ? Word
                            : LLVM::LLVMPointerType::get(Context));
  return LLVM::LLVMFunctionType::get(Call.Result == Syscall::Outcome::Answer
                                         ? Word
                                         : LLVM::LLVMVoidType::get(Context),
                                     Arguments);
}

/// The op that calls of `Function` stand for, if there is one.
static std::optional<OperationName> getRaisedName(LLVM::LLVMFuncOp Function) {
  if (!Function.isExternal())
    return std::nullopt;
  MLIRContext *Context = Function.getContext();
  StringRef Name = Function.getName();
  LLVM::LLVMFunctionType Signature = Function.getFunctionType();
  if (const Syscall *Call = lookupSyscall(Name);
      Call && Signature == getSignature(*Call, Context))
    return OperationName(("sbf." + Name).str(), Context);

  Type Word = IntegerType::get(Context, 64);
  if ((Name == UMulHOp::getOperationName() ||
       Name == SMulHOp::getOperationName()) &&
      Signature == LLVM::LLVMFunctionType::get(Word, {Word, Word}))
    return OperationName(Name, Context);
  return std::nullopt;
}

void sbf::raiseSBFOps(ModuleOp Module) {
  Module.getContext()->loadDialect<SBFDialect>();
  DenseMap<StringRef, OperationName> Raised;
  SmallVector<LLVM::LLVMFuncOp> Declarations;
  for (auto Function : Module.getOps<LLVM::LLVMFuncOp>())
    if (std::optional<OperationName> Name = getRaisedName(Function)) {
      Raised.try_emplace(Function.getName(), *Name);
      Declarations.push_back(Function);
    }
  if (Raised.empty())
    return;

  IRRewriter Rewriter(Module.getContext());
  DenseSet<StringRef> AddressTaken;
  Module.walk([&](Operation *Op) {
    if (auto Address = dyn_cast<LLVM::AddressOfOp>(Op))
      AddressTaken.insert(Address.getGlobalName());
    auto Call = dyn_cast<LLVM::CallOp>(Op);
    auto Found =
        Call ? Raised.find(Call.getCallee().value_or("")) : Raised.end();
    if (Found == Raised.end())
      return;
    Rewriter.setInsertionPoint(Call);
    OperationState State(Call.getLoc(), Found->second, Call.getOperands(),
                         Call.getResultTypes());
    Rewriter.replaceOp(Call, Rewriter.create(State));
  });
  for (LLVM::LLVMFuncOp Function : Declarations)
    if (!AddressTaken.contains(Function.getName()))
      Function.erase();
}

namespace {
struct ConvertLLVMToSBF : sbf::impl::ConvertLLVMToSBFBase<ConvertLLVMToSBF> {
  void runOnOperation() override { raiseSBFOps(getOperation()); }
};
} // namespace

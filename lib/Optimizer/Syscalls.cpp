//===- Syscalls.cpp - One form for every use of a syscall -----------------===//
//
// Programs declare syscalls with signatures of their own, call them through
// their hashes, or take their addresses. Later stages see only direct calls.
//
//===----------------------------------------------------------------------===//

#include "Platform/Syscalls.h"
#include "Optimizer/Optimizer.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace sbf;
using Usage = Syscall::Usage;
using Outcome = Syscall::Outcome;

static FunctionType *getSignature(const Syscall &Call, LLVMContext &Context) {
  Type *Word = Type::getInt64Ty(Context);
  SmallVector<Type *> Arguments;
  for (Usage Use : Call.getArguments())
    Arguments.push_back(Use == Usage::Word ? Word
                                           : PointerType::get(Context, 0));
  return FunctionType::get(
      Call.Result == Outcome::Answer ? Word : Type::getVoidTy(Context),
      Arguments,
      /*isVarArg=*/false);
}

static void describeEffects(Function &Declaration, const Syscall &Call) {
  // Logs, return data and failing the transaction are effects that keep their
  // order.
  MemoryEffects Effects = MemoryEffects::inaccessibleMemOnly();
  for (auto [Argument, Use] : zip(Declaration.args(), Call.getArguments())) {
    if (Use == Usage::Word)
      continue;
    Argument.addAttr(Attribute::getWithCaptureInfo(Declaration.getContext(),
                                                   CaptureInfo::none()));
    ModRefInfo Access = ModRefInfo::ModRef;
    if (Use == Usage::In || Use == Usage::Deep) {
      Access = ModRefInfo::Ref;
      Argument.addAttr(Attribute::ReadOnly);
    } else if (Use == Usage::Out) {
      Access = ModRefInfo::Mod;
      Argument.addAttr(Attribute::WriteOnly);
    }
    Effects |= Use == Usage::Deep || Use == Usage::DeepInOut
                   ? MemoryEffects(Access)
                   : MemoryEffects::argMemOnly(Access);
  }
  Declaration.setMemoryEffects(Effects);
  for (Attribute::AttrKind Kind : {Attribute::NoUnwind, Attribute::NoCallback,
                                   Attribute::NoFree, Attribute::NoSync})
    Declaration.addFnAttr(Kind);
  if (Call.Result == Outcome::Stops) {
    Declaration.addFnAttr(Attribute::NoReturn);
    Declaration.addFnAttr(Attribute::Cold);
  }
}

static bool fitsRegister(Type *Ty) {
  return Ty->isPointerTy() ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

/// Converts between pointers and integers as a register would.
static Value *reinterpret(IRBuilder<> &Builder, Value *From, Type *To,
                          bool Signed) {
  if (From->getType() == To)
    return From;
  Value *Word = From->getType()->isPointerTy()
                    ? Builder.CreatePtrToInt(From, Builder.getInt64Ty())
                    : Builder.CreateIntCast(From, Builder.getInt64Ty(), Signed);
  return To->isPointerTy() ? Builder.CreateIntToPtr(Word, To)
                           : Builder.CreateTrunc(Word, To);
}

static Value *getResult(IRBuilder<> &Builder, CallInst *Call) {
  return Call->getType()->isVoidTy() ? static_cast<Value *>(Builder.getInt64(0))
                                     : Call;
}

static void redirect(CallInst &Old, Function &Declaration) {
  IRBuilder<> Builder(&Old);
  if (Old.arg_size() < Declaration.arg_size() ||
      !all_of(Old.args(),
              [](Value *V) { return fitsRegister(V->getType()); }) ||
      !(Old.getType()->isVoidTy() || fitsRegister(Old.getType()))) {
    Old.getContext().diagnose(DiagnosticInfoUnsupported(
        *Old.getFunction(),
        "the syscall '" + Declaration.getName() + "' takes " +
            Twine(Declaration.arg_size()) +
            " integers or addresses and gives at most one",
        Old.getDebugLoc()));
    return;
  }
  SmallVector<Value *> Arguments;
  for (Argument &Parameter : Declaration.args()) {
    unsigned Index = Parameter.getArgNo();
    Arguments.push_back(reinterpret(Builder, Old.getArgOperand(Index),
                                    Parameter.getType(),
                                    Old.paramHasAttr(Index, Attribute::SExt)));
  }
  CallInst *New = Builder.CreateCall(&Declaration, Arguments);
  if (!Old.getType()->isVoidTy())
    Old.replaceAllUsesWith(
        reinterpret(Builder, getResult(Builder, New), Old.getType(), false));
  Old.eraseFromParent();
}

/// A syscall has no address, so a function that makes it lends its own.
static Function *createThunk(Function &Declaration) {
  LLVMContext &Context = Declaration.getContext();
  Function *Thunk = Function::Create(
      FunctionType::get(Type::getInt64Ty(Context),
                        Declaration.getFunctionType()->params(), false),
      Function::InternalLinkage, Declaration.getName() + ".thunk",
      Declaration.getParent());
  IRBuilder<> Builder(BasicBlock::Create(Context, "", Thunk));
  SmallVector<Value *> Arguments(make_pointer_range(Thunk->args()));
  Builder.CreateRet(
      getResult(Builder, Builder.CreateCall(&Declaration, Arguments)));
  return Thunk;
}

/// Replaces the program's own declaration of `Call`, if it has one.
static Function &declare(Module &M, const Syscall &Call) {
  Function *New = Function::Create(getSignature(Call, M.getContext()),
                                   Function::ExternalLinkage, "", M);
  describeEffects(*New, Call);
  GlobalValue *Old = M.getNamedValue(Call.Name);
  if (Old)
    Old->setName(Call.Name + ".own");
  New->setName(Call.Name);
  if (!Old || !isa<Function>(Old) || !Old->isDeclaration())
    return *New;

  SmallVector<CallInst *> Calls;
  for (Use &Operand : Old->uses())
    if (auto *Direct = dyn_cast<CallInst>(Operand.getUser());
        Direct && Direct->isCallee(&Operand))
      Calls.push_back(Direct);
  for (CallInst *Direct : Calls)
    redirect(*Direct, *New);
  Old->removeDeadConstantUsers();
  if (!Old->use_empty())
    Old->replaceAllUsesWith(createThunk(*New));
  Old->eraseFromParent();
  return *New;
}

static const Syscall *findByHash(Value *Callee) {
  using namespace PatternMatch;
  uint64_t Hash;
  if (match(Callee, m_IntToPtr(m_ConstantInt(Hash))))
    for (const Syscall &Call : getSyscalls())
      if (hashSymbolName(Call.Name) == Hash)
        return &Call;
  return nullptr;
}

void sbf::canonicalizeSyscalls(Module &M) {
  DenseMap<const Syscall *, Function *> Declarations;
  for (const Syscall &Call : getSyscalls())
    if (Function *Own = M.getFunction(Call.Name); Own && Own->isDeclaration())
      Declarations[&Call] = &declare(M, Call);

  for (Function &F : M) {
    if (F.getName() == "sbf.umulh" || F.getName() == "sbf.smulh") {
      F.setDoesNotAccessMemory();
      for (Attribute::AttrKind Kind :
           {Attribute::NoUnwind, Attribute::WillReturn,
            Attribute::Speculatable})
        F.addFnAttr(Kind);
    }
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Indirect = dyn_cast<CallInst>(&I);
      const Syscall *Call =
          Indirect ? findByHash(Indirect->getCalledOperand()) : nullptr;
      if (!Call)
        continue;
      Function *&Declaration = Declarations[Call];
      if (!Declaration)
        Declaration = &declare(M, *Call);
      redirect(*Indirect, *Declaration);
    }
  }
}

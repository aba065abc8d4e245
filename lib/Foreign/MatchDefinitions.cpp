//===- MatchDefinitions.cpp - Compare declarations with definitions -------===//
//
// A wrong declaration would pass garbage, so it is an error wherever the
// definition can be seen. A right one may still be spelled with other types
// than the callee's compiler chose, and LLVM would then not inline it.
//
//===----------------------------------------------------------------------===//

#include "Foreign/Attributes.h"
#include "Foreign/Foreign.h"
#include "LLVMBridge/LLVMBridge.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::foreign;

/// A letter for each register that a `Ty` takes, by its kind.
static std::string getRegisters(Type *Ty) {
  std::string Kinds;
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    for (uint64_t Left = Array->getNumElements(); Left; --Left)
      Kinds += getRegisters(Array->getElementType());
  else if (Ty->isStructTy())
    for (Type *Field : Ty->subtypes())
      Kinds += getRegisters(Field);
  else if (Ty->isIntegerTy())
    Kinds.append(divideCeil(Ty->getIntegerBitWidth(), 64), 'i');
  else if (!Ty->isVoidTy())
    Kinds = Ty->isPointerTy() ? "i" : "f";
  return Kinds;
}

static bool agree(Type *Ours, Type *Theirs, char Match) {
  if (Match == Piece)
    return getRegisters(Ours) == getRegisters(Theirs);
  return Ours == Theirs || (Match == Tag && Theirs->isIntegerTy() &&
                            Theirs->getIntegerBitWidth() <= 64);
}

static bool agree(const CallInst &Call, const Function &Callee,
                  StringRef Roles) {
  // A result may go unused, unless the callee needs room for it.
  bool IsDropped = Call.getType()->isVoidTy() && Roles[0] == Exact &&
                   getRegisters(Callee.getReturnType()).size() == 1;
  if (Callee.isVarArg() ||
      Call.hasStructRetAttr() != Callee.hasStructRetAttr() ||
      !(IsDropped || agree(Call.getType(), Callee.getReturnType(), Roles[0])))
    return false;
  // Compilers differ on whether the parts of a struct are one argument.
  if (Call.arg_size() != Callee.arg_size()) {
    auto GetAll = [&](FunctionType *Signature) {
      return getRegisters(
          StructType::get(Call.getContext(), Signature->params()));
    };
    return Roles.drop_front().contains(Piece) &&
           GetAll(Call.getFunctionType()) == GetAll(Callee.getFunctionType());
  }
  return all_of(Callee.args(), [&](const Argument &Theirs) {
    unsigned Position = Theirs.getArgNo();
    return agree(Call.getArgOperand(Position)->getType(), Theirs.getType(),
                 Roles[Position + 1]) &&
           (!Theirs.hasByValAttr() || Call.isByValArgument(Position));
  });
}

/// The same bits as a `To`.
static Value *reinterpret(IRBuilder<> &Builder, Value *From, Type *To) {
  if (From->getType()->isIntegerTy() && To->isIntegerTy())
    return Builder.CreateZExtOrTrunc(From, To);
  if (From->getType() == To)
    return From;
  // Each register's worth has room, however it is padded.
  AllocaInst *Room = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt64Ty(), getRegisters(To).size()));
  Builder.CreateAlignedStore(From, Room, Room->getAlign());
  return Builder.CreateAlignedLoad(To, Room, Room->getAlign());
}

static void retype(CallInst &Call, FunctionType *Signature, char Result) {
  IRBuilder<> Builder(&Call);
  SmallVector<Value *> Arguments;
  for (auto [Argument, Wanted] : zip(Call.args(), Signature->params()))
    Arguments.push_back(reinterpret(Builder, Argument, Wanted));
  CallInst *New =
      Builder.CreateCall(Signature, Call.getCalledOperand(), Arguments);
  New->setAttributes(Call.getAttributes());
  if (Result == Tag) {
    // The kernel checks all the bits that the callee gives.
    auto *Whole = cast<Instruction>(Call.user_back());
    Whole->replaceAllUsesWith(Builder.CreateZExt(New, Whole->getType()));
    Whole->eraseFromParent();
  } else if (!Call.getType()->isVoidTy()) {
    Call.replaceAllUsesWith(reinterpret(Builder, New, Call.getType()));
  }
  Call.eraseFromParent();

  auto *Declared = dyn_cast<Function>(New->getCalledOperand());
  if (!Declared || !Declared->isDeclaration() || New->getCalledFunction())
    return;
  Function *Corrected = Function::Create(Signature, Declared->getLinkage(), "",
                                         Declared->getParent());
  Corrected->setAttributes(New->getAttributes());
  Corrected->takeName(Declared);
  Declared->replaceAllUsesWith(Corrected);
  Declared->eraseFromParent();
}

static bool hasStructs(const CallInst &Call, StringRef Roles) {
  return Roles.contains(Piece) || Call.hasByValArgument();
}

static std::string spell(FunctionType *Signature) {
  std::string Text;
  raw_string_ostream(Text) << *Signature;
  return Text;
}

static const Function *findCallee(ArrayRef<std::unique_ptr<Module>> Modules,
                                  StringRef Name) {
  for (const std::unique_ptr<Module> &Each : Modules)
    if (const Function *Found = Each->getFunction(Name);
        Found && !Found->isDeclaration() && !Found->hasLocalLinkage())
      return Found;
  return nullptr;
}

mlir::LogicalResult
foreign::matchDefinitions(ArrayRef<std::unique_ptr<Module>> Modules,
                          const Module *FromRust, mlir::MLIRContext &Context) {
  for (const std::unique_ptr<Module> &Each : Modules)
    for (Function &Caller : *Each) {
      StringRef Roles = Caller.getFnAttribute(RolesAttr).getValueAsString();
      if (Roles.empty())
        continue;
      Caller.removeFnAttr(RolesAttr);
      auto Found = find_if(instructions(Caller), [](Instruction &Next) {
        return isa<CallInst>(Next) && !isa<IntrinsicInst>(Next);
      });
      auto &Call = cast<CallInst>(*Found);
      StringRef Name = Call.getCalledOperand()->getName();
      const Function *Callee = findCallee(Modules, Name);
      if (!Callee)
        continue;
      // Rust passes structs in its own way, and gets an adapter for this call.
      if (Callee->getParent() == FromRust && hasStructs(Call, Roles)) {
        if (Roles[0] == Tag &&
            agree(Call.getType(), Callee->getReturnType(), Tag))
          retype(Call,
                 FunctionType::get(Callee->getReturnType(),
                                   Call.getFunctionType()->params(), false),
                 Tag);
        continue;
      }
      if (!agree(Call, *Callee, Roles)) {
        mlir::InFlightDiagnostic Error =
            mlir::emitError(findDefinition(Caller, Context))
            << "this declares '" << Name << "' as '"
            << spell(Call.getFunctionType())
            << "' in LLVM's terms, but it is defined as '"
            << spell(Callee->getFunctionType())
            << "'; match the types, and write Pointer[T] for 'T *'";
        Error.attachNote(findDefinition(*Callee, Context))
            << "it is defined here";
        return mlir::failure();
      }
      if (Call.arg_size() == Callee->arg_size())
        retype(Call, Callee->getFunctionType(), Roles[0]);
    }
  return mlir::success();
}

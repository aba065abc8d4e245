//===- SBFSimplifyAssembly.cpp - One place for each asm operand -----------===//
//
// An operand of inline assembly that allows several places, as "g" does, gets
// one: a number, else a register, else memory.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

struct SBFSimplifyAssembly : ModulePass {
  static inline char ID = 0;
  SBFSimplifyAssembly() : ModulePass(ID) {}

  bool runOnModule(Module &M) override;
};

/// The operands of the call that replaces one with choices.
struct Operands {
  SmallVector<std::string> Constraints;
  SmallVector<Value *> Arguments;
  SmallVector<AttributeSet> Attributes;
  SmallVector<Type *> Results;
  /// For each result, the argument that says where to store it, if any does.
  SmallVector<std::optional<unsigned>> Destinations;
};

} // namespace

static bool fitsRegister(Type *Ty) {
  return Ty->isPointerTy() ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

static Operands choosePlaces(CallInst &Call, const InlineAsm &Asm) {
  IRBuilder<> B(&Call);
  Operands New;
  SmallVector<StringRef> Spellings;
  Asm.getConstraintString().split(Spellings, ',');
  Type *Returned = Call.getType();
  unsigned NextArgument = 0, NextResult = 0;
  SmallVector<bool> BecameWord;

  for (auto [Operand, Spelling] : zip(Asm.ParseConstraints(), Spellings)) {
    auto Allows = [&Codes = Operand.Codes](StringRef Code) {
      return is_contained(Codes, Code);
    };
    StringRef Prefix = Spelling.take_while(
        [](char Letter) { return StringRef("=*&%").contains(Letter); });
    auto Choose = [&](StringRef Code) {
      New.Constraints.back() = (Prefix + Code).str();
    };
    New.Constraints.push_back(Spelling.str());
    BecameWord.push_back(false);
    if (Operand.Type == InlineAsm::isOutput && !Operand.isIndirect) {
      New.Results.push_back(Returned->isStructTy()
                                ? Returned->getStructElementType(NextResult++)
                                : Returned);
      New.Destinations.emplace_back();
      if (Allows("r"))
        Choose("r");
    }
    if (!Operand.hasArg())
      continue;

    unsigned Index = NextArgument++, Tie;
    Value *Argument = Call.getArgOperand(Index);
    AttributeSet Attributes = Call.getParamAttributes(Index);
    if (Operand.Type == InlineAsm::isOutput && Allows("r") &&
        fitsRegister(Call.getParamElementType(Index))) {
      New.Constraints.back() = Operand.isEarlyClobber ? "=&r" : "=r";
      New.Results.push_back(B.getInt64Ty());
      New.Destinations.push_back(Index);
      BecameWord.back() = true;
      continue;
    }
    if (Operand.isIndirect) {
      if (Allows("m"))
        Choose("m");
      // Only the address matters, and GlobalISel refuses aggregates.
      Attributes = AttributeSet::get(
          B.getContext(), Attribute::get(B.getContext(), Attribute::ElementType,
                                         B.getInt8Ty()));
    } else if (isa<ConstantInt>(Argument) && (Allows("i") || Allows("n"))) {
      Choose("i");
    } else if (Allows("r")) {
      Choose("r");
    } else if (!Spelling.getAsInteger(10, Tie) && BecameWord[Tie] &&
               fitsRegister(Argument->getType())) {
      Argument = Argument->getType()->isPointerTy()
                     ? B.CreatePtrToInt(Argument, B.getInt64Ty())
                     : B.CreateZExt(Argument, B.getInt64Ty());
      Attributes = {};
    }
    New.Arguments.push_back(Argument);
    New.Attributes.push_back(Attributes);
  }
  return New;
}

static void simplifyAssembly(CallInst &Call, const InlineAsm &Asm) {
  Operands New = choosePlaces(Call, Asm);
  std::string Constraints = join(New.Constraints, ",");
  IRBuilder<> B(&Call);
  LLVMContext &Context = Call.getContext();
  Type *Returned = New.Results.empty() ? B.getVoidTy()
                   : New.Results.size() == 1
                       ? New.Results.front()
                       : StructType::get(Context, New.Results);
  auto Types =
      map_to_vector(New.Arguments, [](Value *V) { return V->getType(); });
  CallInst *Simple = B.CreateCall(
      InlineAsm::get(FunctionType::get(Returned, Types, false),
                     Asm.getAsmString(), Constraints, Asm.hasSideEffects()),
      New.Arguments);
  Simple->setAttributes(AttributeList::get(
      Context, Call.getAttributes().getFnAttrs(), {}, New.Attributes));
  Simple->copyMetadata(Call);

  Value *Kept = Call.use_empty() ? nullptr : PoisonValue::get(Call.getType());
  unsigned NextResult = 0;
  for (auto [Index, Destination] : enumerate(New.Destinations)) {
    Value *Result =
        Returned->isStructTy() ? B.CreateExtractValue(Simple, Index) : Simple;
    if (Destination) {
      Type *Stored = Call.getParamElementType(*Destination);
      B.CreateAlignedStore(Stored->isPointerTy()
                               ? B.CreateIntToPtr(Result, Stored)
                               : B.CreateTrunc(Result, Stored),
                           Call.getArgOperand(*Destination), Align(1));
    } else if (Kept) {
      Kept = Call.getType()->isStructTy()
                 ? B.CreateInsertValue(Kept, Result, NextResult++)
                 : Result;
    }
  }
  if (Kept)
    Call.replaceAllUsesWith(Kept);
  Call.eraseFromParent();
}

bool SBFSimplifyAssembly::runOnModule(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm())
        simplifyAssembly(*Call, *cast<InlineAsm>(Call->getCalledOperand()));
  return true;
}

SBF_DEFINE_PASS(SBFSimplifyAssembly, "sbf-simplify-assembly",
                "SBF inline assembly simplification")

//===- ConnectToC.cpp - Structs by value between Rust and C ---------------===//
//
// Rust and C borrow different targets. They agree on numbers, pointers and the
// layout of structs, but not on how a struct is passed: C packs it into words,
// and Rust passes its two fields or else the address of a copy. Where the two
// signatures of a function differ, an adapter joins them through memory.
//
//===----------------------------------------------------------------------===//

#include "Rust/Rust.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

/// How one side passes one value of the source.
struct Passing {
  enum Form : uint8_t { Value, Address, Pair } How;
  /// The first of its parameters.
  unsigned Index;
};

/// A parameter of the source.
struct Match {
  Passing InC, InRust;
};

class Adapter {
public:
  Adapter(Function &InRust, const Function &InC)
      : InRust(InRust), InC(InC), Layout(InRust.getDataLayout()),
        Builder(InRust.getContext()) {}

  bool match();
  void build();

private:
  bool fills(uint64_t Size, Type *Packed) const {
    return Packed->isSized() &&
           divideCeil(Size, 8) ==
               divideCeil(Layout.getTypeStoreSize(Packed), 8);
  }
  std::optional<Passing::Form> matchParameter(const Argument &Packed,
                                              unsigned Index) const;
  bool matchResult() const;
  Value *createSlot(Type *Packed);
  Value *spill(Function &From, Passing Source, Value *Slot);

  Function &InRust;
  const Function &InC;
  const DataLayout &Layout;
  IRBuilder<> Builder;
  SmallVector<Match> Parameters;
};

} // namespace

static StructType *getPair(const Function &F, unsigned Index) {
  return StructType::get(F.getArg(Index)->getType(),
                         F.getArg(Index + 1)->getType());
}

/// A raw pointer promises no alignment, and a reference may be kept.
static bool isAddressOfCopy(const Argument &Parameter) {
  return Parameter.getParamAlign() &&
         (!Parameter.getDereferenceableBytes() ||
          !capturesAnyProvenance(Parameter.getAttributes().getCaptureInfo()));
}

std::optional<Passing::Form> Adapter::matchParameter(const Argument &Packed,
                                                     unsigned Index) const {
  const Argument &Own = *InRust.getArg(Index);
  Type *Whole = Packed.getType();
  if (Packed.hasByValAttr())
    return Own.getType()->isPointerTy() ? std::optional(Passing::Address)
                                        : std::nullopt;
  if (Own.getType() == Whole)
    return Passing::Value;
  if (Own.getType()->isPointerTy() && isAddressOfCopy(Own)) {
    uint64_t Size = Own.getDereferenceableBytes();
    return !Size || fills(Size, Whole) ? std::optional(Passing::Address)
                                       : std::nullopt;
  }
  if (Own.getType()->isPointerTy()
          ? Whole->isIntegerTy(64)
          : Whole->isPointerTy() && Own.getType()->isIntegerTy(64))
    return Passing::Value;
  if (Index + 1 < InRust.arg_size() &&
      fills(Layout.getTypeAllocSize(getPair(InRust, Index)), Whole))
    return Passing::Pair;
  return std::nullopt;
}

static Type *getResultType(const Function &F) {
  return F.hasStructRetAttr() ? F.getParamStructRetType(0) : F.getReturnType();
}

bool Adapter::matchResult() const {
  Type *Own = getResultType(InRust), *Packed = getResultType(InC);
  auto IsWord = [](Type *Ty) {
    return Ty->isPointerTy() || Ty->isIntegerTy(64);
  };
  return Own == Packed || (IsWord(Own) && IsWord(Packed)) ||
         (Own->isAggregateType() &&
          fills(Layout.getTypeAllocSize(Own), Packed));
}

bool Adapter::match() {
  unsigned Next = InRust.hasStructRetAttr();
  for (const Argument &Packed :
       drop_begin(InC.args(), InC.hasStructRetAttr())) {
    std::optional<Passing::Form> How;
    if (Next < InRust.arg_size())
      How = matchParameter(Packed, Next);
    if (!How)
      return false;
    Parameters.push_back(
        {{Packed.hasByValAttr() ? Passing::Address : Passing::Value,
          Packed.getArgNo()},
         {*How, Next}});
    Next += *How == Passing::Pair ? 2 : 1;
  }
  return Next == InRust.arg_size() && matchResult() && !InRust.isVarArg() &&
         !InC.isVarArg();
}

/// Room for a value in either form. Its padding is zero, so that no word is
/// partly undefined.
Value *Adapter::createSlot(Type *Packed) {
  uint64_t Size = alignTo(Layout.getTypeAllocSize(Packed), 8);
  AllocaInst *Slot =
      Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Size));
  Slot->setAlignment(Align(Size % 16 ? 8 : 16));
  Builder.CreateMemSet(Slot, Builder.getInt8(0), Size, Align(8));
  return Slot;
}

/// Puts a parameter of `From` in memory, and gives its address.
Value *Adapter::spill(Function &From, Passing Source, Value *Slot) {
  Value *First = From.getArg(Source.Index);
  if (Source.How == Passing::Address)
    return First;
  Builder.CreateStore(First, Slot);
  if (Source.How == Passing::Pair)
    Builder.CreateStore(
        From.getArg(Source.Index + 1),
        Builder.CreateStructGEP(getPair(From, Source.Index), Slot, 1));
  return Slot;
}

void Adapter::build() {
  Module &M = *InRust.getParent();
  Function *AsInC =
      Function::Create(InC.getFunctionType(), Function::ExternalLinkage, "", M);
  AsInC->setAttributes(InC.getAttributes().removeFnAttributes(M.getContext()));
  AsInC->takeName(&InRust);
  InRust.setName(AsInC->getName() + ".rust");
  bool RustCalls = InRust.isDeclaration();
  InRust.setLinkage(Function::InternalLinkage);
  Function &From = RustCalls ? InRust : *AsInC;
  Function &To = RustCalls ? *AsInC : InRust;
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &From));

  SmallVector<Value *> Arguments;
  Value *Result = nullptr;
  if (From.hasStructRetAttr() || From.getReturnType() != To.getReturnType() ||
      To.hasStructRetAttr())
    Result = createSlot(getResultType(InC));
  if (To.hasStructRetAttr())
    Arguments.push_back(Result);
  for (auto [InCForm, InRustForm] : Parameters) {
    Passing Source = RustCalls ? InRustForm : InCForm;
    Passing Target = RustCalls ? InCForm : InRustForm;
    Value *Held =
        spill(From, Source, createSlot(InC.getArg(InCForm.Index)->getType()));
    if (Target.How == Passing::Address) {
      Arguments.push_back(Held);
      continue;
    }
    auto Load = [&](unsigned Index, Value *Place) {
      Arguments.push_back(Builder.CreateAlignedLoad(To.getArg(Index)->getType(),
                                                    Place, Align(1)));
    };
    // C's words may reach past the end of Rust's copy.
    if (Source.How == Passing::Address && RustCalls) {
      Type *Packed = To.getArg(Target.Index)->getType();
      uint64_t Size = From.getArg(Source.Index)->getDereferenceableBytes();
      Value *Padded = createSlot(Packed);
      Builder.CreateMemCpy(Padded, Align(8), Held, Align(1),
                           Size ? Size : Layout.getTypeStoreSize(Packed));
      Held = Padded;
    }
    Load(Target.Index, Held);
    if (Target.How == Passing::Pair)
      Load(Target.Index + 1,
           Builder.CreateStructGEP(getPair(To, Target.Index), Held, 1));
  }

  CallInst *Call = Builder.CreateCall(&To, Arguments);
  Call->setAttributes(To.getAttributes().removeFnAttributes(M.getContext()));
  if (Result && !To.hasStructRetAttr())
    Builder.CreateStore(Call, Result);
  if (From.hasStructRetAttr())
    Builder.CreateMemCpy(From.getArg(0), Align(1), Result, Align(8),
                         Layout.getTypeAllocSize(getResultType(From)));
  if (From.getReturnType()->isVoidTy())
    Builder.CreateRetVoid();
  else
    Builder.CreateRet(Result ? Builder.CreateLoad(From.getReturnType(), Result)
                             : static_cast<Value *>(Call));
}

static bool agree(const Function &InRust, const Function &InC) {
  return InRust.getFunctionType() == InC.getFunctionType() &&
         !InC.getAttributes().hasAttrSomewhere(Attribute::ByVal);
}

bool sbf::rust::connectToC(Module &Library, const Module &Other) {
  for (const Function &InC : Other) {
    Function *InRust = Library.getFunction(InC.getName());
    if (!InRust || InRust->hasLocalLinkage() || InC.hasLocalLinkage() ||
        InRust->isDeclaration() == InC.isDeclaration() || agree(*InRust, InC))
      continue;
    Adapter Between(*InRust, InC);
    if (!Between.match()) {
      Library.getContext().diagnose(DiagnosticInfoUnsupported(
          InC.isDeclaration() ? *InRust : InC,
          "'" + InC.getName() + "' has other parameters or another result " +
              "where it is declared, in '" +
              (InC.isDeclaration() ? Other : Library).getModuleIdentifier() +
              "'"));
      return false;
    }
    Between.build();
  }
  return true;
}

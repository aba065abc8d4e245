//===- PlainIR.cpp - Prepares probes for the host and the prover ----------===//

#include "PlainIR.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

/// More calls than this are taken for recursion.
constexpr unsigned MaxInlinedCalls = 32;

//===--- The platform -----------------------------------------------------===//

static Value *buildHighProduct(CallInst &Call, bool IsSigned) {
  IRBuilder<> Build(&Call);
  auto Widen = [&](unsigned I) {
    return Build.CreateIntCast(Call.getArgOperand(I), Build.getInt128Ty(),
                               IsSigned);
  };
  Value *Left = Widen(0), *Right = Widen(1);
  return Build.CreateTrunc(Build.CreateLShr(Build.CreateMul(Left, Right), 64),
                           Call.getType());
}

/// The list is a pointer to the next of a row of words.
static Value *buildNextArgument(VAArgInst &Next) {
  IRBuilder<> Build(&Next);
  uint64_t Size = Next.getDataLayout().getTypeStoreSize(Next.getType());
  Value *Slot = Build.CreateLoad(Build.getPtrTy(), Next.getPointerOperand());
  Build.CreateStore(Build.CreatePtrAdd(Slot, Build.getInt64(alignTo(Size, 8))),
                    Next.getPointerOperand());
  return Build.CreateLoad(Next.getType(), Slot);
}

void sbf::check::spellOutPlatform(Function &Code) {
  for (Instruction &I : make_early_inc_range(instructions(Code))) {
    auto *Call = dyn_cast<CallInst>(&I);
    StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
    Value *Plain = nullptr;
    if (Callee == "sbf.umulh" || Callee == "sbf.smulh")
      Plain = buildHighProduct(*Call, Callee == "sbf.smulh");
    else if (auto *Next = dyn_cast<VAArgInst>(&I))
      Plain = buildNextArgument(*Next);
    else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      lowerAtomicRMWInst(Update);
    else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
      lowerAtomicCmpXchgInst(Exchange);
    if (Plain) {
      I.replaceAllUsesWith(Plain);
      I.eraseFromParent();
    }
  }
  // The VM takes any alignment.
  for (Instruction &I : instructions(Code)) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setAtomic(AtomicOrdering::NotAtomic);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      Store->setAtomic(AtomicOrdering::NotAtomic);
    else
      continue;
    setLoadStoreAlignment(&I, Align(1));
  }
}

std::optional<uint64_t> sbf::check::getFieldOffset(const Value *Address) {
  auto *Step = dyn_cast<GetElementPtrInst>(Address);
  if (!Step || !isa<Argument>(Step->getPointerOperand()))
    return std::nullopt;
  auto *Offset = dyn_cast<ConstantInt>(Step->getOperand(1));
  return Offset ? std::optional(Offset->getZExtValue()) : std::nullopt;
}

//===--- Listing ----------------------------------------------------------===//

namespace {
class Lister {
public:
  explicit Lister(Function &Probe) : Probe(Probe) {}
  json::Value run();

private:
  size_t getNumber(const Value *V) {
    return Numbers.try_emplace(V, Numbers.size()).first->second;
  }
  json::Value listOperand(const Value *V);
  json::Object list(Instruction &I);

  Function &Probe;
  DenseMap<const Value *, size_t> Numbers;
  bool HasAddress = false;
};
} // namespace

/// A number of bits, 0 for a pointer, or a list of members or lanes.
static json::Value listType(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return json::Array(std::vector<json::Value>(
        Vector->getNumElements(), listType(Vector->getElementType())));
  if (T->isArrayTy())
    return json::Array(std::vector<json::Value>(
        T->getArrayNumElements(), listType(T->getArrayElementType())));
  if (T->isStructTy())
    return json::Array(map_range(T->subtypes(), listType));
  return T->getScalarSizeInBits();
}

json::Value Lister::listOperand(const Value *V) {
  auto *Known = dyn_cast<Constant>(V);
  if (!Known)
    return getNumber(V);
  json::Array Members;
  if (V->getType()->isAggregateType() || V->getType()->isVectorTy()) {
    while (Constant *Member = Known->getAggregateElement(Members.size()))
      Members.push_back(listOperand(Member));
    return Members;
  }
  std::string Text = isa<UndefValue>(V) ? "poison" : "0";
  if (auto *Number = dyn_cast<ConstantInt>(V))
    Text = toString(Number->getValue(), 10, /*Signed=*/false);
  // The only float here is the probability of a hint.
  else if (!isa<UndefValue, ConstantPointerNull, ConstantFP>(V))
    HasAddress = true;
  return json::Object{{"type", listType(V->getType())}, {"value", Text}};
}

static json::Array listFlags(const Instruction &I) {
  json::Array Flags;
  auto Add = [&](bool IsSet, const char *Name) {
    if (IsSet)
      Flags.push_back(Name);
  };
  if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    Add(I.hasNoSignedWrap(), "nsw");
    Add(I.hasNoUnsignedWrap(), "nuw");
  }
  Add(isa<PossiblyExactOperator>(I) && I.isExact(), "exact");
  Add(isa<PossiblyNonNegInst>(I) && I.hasNonNeg(), "nneg");
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I))
    Add(Or->isDisjoint(), "disjoint");
  Add(isa<GetElementPtrInst>(I) && I.hasPoisonGeneratingFlags(), "inbounds");
  return Flags;
}

json::Object Lister::list(Instruction &I) {
  const DataLayout &Layout = I.getDataLayout();
  std::string Name = I.getOpcodeName();
  SmallVector<Value *> Operands(I.operand_values());
  SmallVector<BasicBlock *> Blocks;
  json::Array Details;
  Value *Address = getLoadStorePointerOperand(&I);
  if (auto Offset =
          Address ? sbf::check::getFieldOffset(Address) : std::nullopt) {
    Name = isa<LoadInst>(I) ? "input" : "output";
    Operands.pop_back();
    Details.push_back(*Offset);
  } else if (auto *Call = dyn_cast<CallInst>(&I)) {
    Name = Call->getIntrinsicID()
               ? Intrinsic::getBaseName(Call->getIntrinsicID())
               : Call->getCalledOperand()->getName();
    Operands.pop_back();
  } else if (auto *Compare = dyn_cast<ICmpInst>(&I)) {
    Name = CmpInst::getPredicateName(Compare->getPredicate());
  } else if (auto *Phi = dyn_cast<PHINode>(&I)) {
    append_range(Blocks, Phi->blocks());
  } else if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
    Operands = {Switch->getCondition()};
    for (const auto &Case : Switch->cases())
      Operands.push_back(Case.getCaseValue());
  } else if (I.isTerminator()) {
    erase_if(Operands, IsaPred<BasicBlock>);
  } else if (auto *Step = dyn_cast<GetElementPtrInst>(&I)) {
    // A constant offset, and then the scale of each index.
    SmallMapVector<Value *, APInt, 4> Scaled;
    APInt Offset(64, 0);
    Step->collectOffset(Layout, 64, Scaled, Offset);
    Operands.resize(1);
    Details.push_back(Offset.getSExtValue());
    for (const auto &[Index, Scale] : Scaled) {
      Operands.push_back(Index);
      Details.push_back(Scale.getSExtValue());
    }
  } else if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
    if (std::optional<TypeSize> Size = Slot->getAllocationSize(Layout))
      Details.push_back(Size->getFixedValue());
    else
      Name = "a dynamic alloca";
  } else if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Details = json::Array(Extract->indices());
  } else if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    Details = json::Array(Insert->indices());
  } else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    Details = json::Array(Shuffle->getShuffleMask());
  }
  if (I.isTerminator())
    append_range(Blocks, successors(&I));
  return json::Object{
      {"name", std::move(Name)},
      {"number", getNumber(&I)},
      {"type", listType(I.getType())},
      {"operands", json::Array(map_range(
                       Operands, [&](Value *V) { return listOperand(V); }))},
      {"blocks", json::Array(map_range(
                     Blocks, [&](BasicBlock *B) { return getNumber(B); }))},
      {"flags", listFlags(I)},
      {"details", std::move(Details)}};
}

json::Value Lister::run() {
  // The record is value 0.
  getNumber(Probe.getArg(0));
  json::Array Blocks;
  SmallPtrSet<BasicBlock *, 16> Passed;
  for (BasicBlock *Code : ReversePostOrderTraversal<Function *>(&Probe)) {
    Passed.insert(Code);
    if (any_of(successors(Code), [&](auto *To) { return Passed.contains(To); }))
      return "it has a loop";
    json::Array Instructions;
    for (Instruction &I : *Code)
      if (!sbf::check::getFieldOffset(&I) && !I.isLifetimeStartOrEnd())
        Instructions.push_back(list(I));
    Blocks.push_back(json::Object{{"number", getNumber(Code)},
                                  {"instructions", std::move(Instructions)}});
  }
  if (HasAddress)
    return "it has a constant address";
  return Blocks;
}

static bool usesFloats(const Function &Probe) {
  auto IsFloat = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy();
  };
  return any_of(instructions(Probe), [&](const Instruction &I) {
    // A hint's probability is not computed with.
    return IsFloat(&I) ||
           (!isa<CallInst>(I) && any_of(I.operand_values(), IsFloat));
  });
}

static CallInst *findHelperCall(Function &Probe) {
  for (Instruction &I : instructions(Probe))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Function *Callee = Call->getCalledFunction();
          Callee && !Callee->isDeclaration())
        return Call;
  return nullptr;
}

json::Value sbf::check::listInstructions(Function &Probe) {
  for (unsigned Count = 0; CallInst *Call = findHelperCall(Probe); ++Count) {
    InlineFunctionInfo Info;
    if (Count == MaxInlinedCalls || !InlineFunction(*Call, Info).isSuccess())
      return "it has a loop";
  }
  if (usesFloats(Probe))
    return "it has floats";
  return Lister(Probe).run();
}

//===- Match.cpp - Matches a rule's pattern against an op -----------------===//

#include "Dialect/Legalize/Transforms/Match.h"

#include "Dialect/Legalize/Transforms/Pieces.h"

using namespace mlir;
using namespace sbf::legalize;

/// Operands are tried both ways round for this many ops of one pattern.
constexpr unsigned MaxCommutativeOps = 6;

void Match::fail(Operation *Where, const Twine &Message) {
  if (Book.hasFailed())
    return;
  Book.setFailed();
  InFlightDiagnostic Error = emitError(Where->getLoc(), Message);
  if (Subject)
    Error.attachNote(Subject->getLoc())
        << "while legalizing this '" << Subject->getName() << "'";
}

//===--- Types ------------------------------------------------------------===//

static bool isOfSameKind(Type Example, Type Actual) {
  if (isa<FloatType>(Example))
    return isa<FloatType>(Actual);
  return isAggregate(Example) || Example.getTypeID() == Actual.getTypeID();
}

bool Match::unify(Type Example, Type Actual) {
  if (Applied->Set->Examples.contains(Example))
    return isOfSameKind(Example, Actual) &&
           Types.try_emplace(Example, Actual).first->second == Actual;
  if (!isa<LLVM::LLVMStructType>(Example) || !isa<LLVM::LLVMStructType>(Actual))
    return Example == Actual;
  return llvm::equal(getMembers(Example), getMembers(Actual),
                     [&](Type A, Type B) { return unify(A, B); });
}

Type Match::resolve(Type Example, Operation *Where) {
  if (!Applied)
    return Example;
  if (auto Found = Types.find(Example); Found != Types.end()) {
    if (!Found->second)
      fail(Where, "this type is defined in terms of itself");
    return Found->second ? Found->second : Example;
  }
  auto Generic = Applied->Set->Examples.find(Example);
  if (Generic != Applied->Set->Examples.end()) {
    if (!Generic->second) {
      std::string Message;
      llvm::raw_string_ostream(Message)
          << "the generic type " << Example << " is not in the pattern of @"
          << Applied->Name << ", so nothing says what it stands for";
      fail(Where, Message);
      return Example;
    }
    Types[Example] = nullptr;
    bind(Generic->second);
    return Types.lookup(Example);
  }
  auto Struct = dyn_cast<LLVM::LLVMStructType>(Example);
  if (!Struct || Struct.isIdentified())
    return Example;
  SmallVector<Type> Fields;
  for (Type Field : Struct.getBody())
    Fields.push_back(resolve(Field, Where));
  return LLVM::LLVMStructType::getLiteral(Example.getContext(), Fields,
                                          Struct.isPacked());
}

//===--- Ops --------------------------------------------------------------===//

static bool hasSameName(Operation *Pattern, Operation *Actual) {
  if (!isa<AnyOp, UseOp, LLVM::CallOp, LLVM::CallIntrinsicOp>(Pattern))
    return Pattern->getName() == Actual->getName();
  SmallString<32> Storage, OtherStorage;
  StringRef Key = getRuleKey(Actual, Storage);
  if (auto Any = dyn_cast<AnyOp>(Pattern))
    return llvm::is_contained(Any.getNames().getAsValueRange<StringAttr>(),
                              Key);
  return Key == getRuleKey(Pattern, OtherStorage);
}

/// Every flag and attribute of the pattern must be on the op, but not the
/// reverse.
static bool hasAttributes(Operation *Pattern, Operation *Actual) {
  if (isa<AnyOp, UseOp, LLVM::CallOp, LLVM::CallIntrinsicOp>(Pattern))
    return true;
  if (auto Flagged = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(Pattern))
    return bitEnumContainsAll(
        cast<LLVM::IntegerOverflowFlagsInterface>(Actual).getOverflowFlags(),
        Flagged.getOverflowFlags());
  NamedAttrList Attributes;
  if (Pattern->getPropertiesStorage())
    Pattern->getName().populateInherentAttrs(Pattern, Attributes);
  return llvm::all_of(Attributes, [&](NamedAttribute Wanted) {
    Attribute Found = Actual->getAttr(Wanted.getName());
    auto Flags = dyn_cast<LLVM::FastmathFlagsAttr>(Wanted.getValue());
    if (auto FoundFlags = dyn_cast_or_null<LLVM::FastmathFlagsAttr>(Found);
        Flags && FoundFlags)
      return bitEnumContainsAll(FoundFlags.getValue(), Flags.getValue());
    return Found == Wanted.getValue();
  });
}

static bool isCommutative(Operation *Op) {
  if (auto Compare = dyn_cast<LLVM::ICmpOp>(Op))
    return llvm::CmpInst::isEquality(getPredicate(Compare));
  return Op->getNumOperands() == 2 &&
         (Op->hasTrait<OpTrait::IsCommutative>() ||
          isa<LLVM::AndOp, LLVM::OrOp, LLVM::XOrOp, LLVM::UMulWithOverflowOp,
              LLVM::SMulWithOverflowOp>(Op));
}

bool Match::matchOp(Operation *Pattern, Operation *Actual, bool IsOwned) {
  if (!hasSameName(Pattern, Actual))
    return false;
  if (matchesAnyShape(Pattern))
    return true;
  if (Pattern->getNumOperands() != Actual->getNumOperands() ||
      Pattern->getNumResults() != Actual->getNumResults() ||
      !hasAttributes(Pattern, Actual))
    return false;
  for (auto [Result, Found] :
       llvm::zip(Pattern->getResults(), Actual->getResults())) {
    if (!unify(Result.getType(), Found.getType()))
      return false;
    Values.try_emplace(Result, Found);
  }
  bool Swap = false;
  if (CommutativeOps < MaxCommutativeOps && isCommutative(Actual))
    Swap = Swaps >> CommutativeOps++ & 1;
  for (auto [Index, Operand] : llvm::enumerate(Pattern->getOperands()))
    if (!matchValue(Operand, Actual->getOperand(Index ^ Swap), IsOwned))
      return false;
  return true;
}

bool Match::matchValue(Value Pattern, Value Actual, bool IsOwned) {
  if (auto [Earlier, IsNew] = Values.try_emplace(Pattern, Actual); !IsNew)
    return Earlier->second == Actual;
  if (!unify(Pattern.getType(), Actual.getType()))
    return false;
  Operation *Wanted = Pattern.getDefiningOp();
  // Constants are compared once every type is bound.
  if (!Wanted || isa<ConstOp>(Wanted) || getConstant(Pattern))
    return true;

  Origin Source = Around->Origins.lookup(Actual);
  if (!Source.Op || !hasSameName(Wanted, Source.Op)) {
    auto Result = dyn_cast<OpResult>(Actual);
    if (!Result || !hasSameName(Wanted, Result.getOwner()) ||
        Result.getResultNumber() != cast<OpResult>(Pattern).getResultNumber() ||
        !isMemoryEffectFree(Result.getOwner()))
      return false;
    Source = {Result.getOwner(), hasOneRealUse(Actual)};
  }
  IsOwned &= Source.HadOneUse;
  if (IsOwned)
    Absorbed.push_back(Source.Op);
  return matchOp(Wanted, Source.Op, IsOwned);
}

bool Match::passesGuards() {
  for (Operation &Op : Applied->getPattern()) {
    if (auto Let = dyn_cast<LetOp>(Op)) {
      bind(Let);
    } else if (auto Require = dyn_cast<RequireOp>(Op)) {
      if (evaluate(&Op, Require.getCondition(), Require.getInputs()).isZero())
        return false;
    } else if (isa<ConstOp>(Op) ||
               (isa<LLVM::ConstantOp>(Op) && getConstant(Op.getResult(0)))) {
      std::optional<APInt> Found = getConstant(lookup(Op.getResult(0)));
      if (!Found)
        return false;
      auto Const = dyn_cast<ConstOp>(Op);
      APInt Wanted = Const ? evaluate(&Op, Const.getValue(), Const.getInputs())
                           : *getConstant(Op.getResult(0));
      if (Wanted.sextOrTrunc(Found->getBitWidth()) != *Found)
        return false;
    }
  }
  return !Book.hasFailed();
}

bool Match::matchDefinition() {
  Region &Body = Applied->getReplacement();
  auto Unify = [&](Type A, Type B) { return unify(A, B); };
  for (auto [Input, Actual] :
       llvm::zip(Body.getArguments(), Subject->getOperands()))
    bind(Input, Actual);
  auto Yields = Body.getOps<YieldOp>();
  return llvm::equal(Body.getArgumentTypes(), Subject->getOperandTypes(),
                     Unify) &&
         (Yields.empty() || llvm::equal((*Yields.begin()).getOperandTypes(),
                                        Subject->getResultTypes(), Unify));
}

bool Match::run() {
  if (!Applied->Root)
    return matchDefinition();
  for (unsigned Most = 0; Swaps < 1U << Most; ++Swaps) {
    Types.clear();
    Values.clear();
    Absorbed.clear();
    CommutativeOps = 0;
    if (matchOp(Applied->Root, Subject, /*IsOwned=*/true) && passesGuards())
      return true;
    Most = std::max(Most, CommutativeOps);
  }
  return false;
}

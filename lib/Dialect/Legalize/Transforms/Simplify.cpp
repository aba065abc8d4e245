//===- Simplify.cpp - Folds that are always worth making ------------------===//
//
// These let a rule state only its general case: whatever it builds from words
// that are known to be zero, or equal, disappears here. No fold adds an op, or
// builds one that the target refuses in place of one that it accepts.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/Emitter.h"
#include "Dialect/Legalize/Transforms/Memory.h"
#include "Dialect/Legalize/Transforms/Pieces.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace sbf::legalize;
using llvm::CmpInst;

namespace {

/// A value that is one of two constants.
struct Choice {
  Value Condition;
  APInt IfTrue, IfFalse;
};

std::optional<Choice> getChoice(Value V) {
  if (V.getType().isInteger(1))
    return Choice{V, APInt(1, 1), APInt(1, 0)};
  Operation *Op = V.getDefiningOp();
  if (isa_and_present<LLVM::ZExtOp, LLVM::SExtOp>(Op) &&
      Op->getOperand(0).getType().isInteger(1)) {
    unsigned Width = V.getType().getIntOrFloatBitWidth();
    return Choice{Op->getOperand(0),
                  isa<LLVM::ZExtOp>(Op) ? APInt(Width, 1)
                                        : APInt::getAllOnes(Width),
                  APInt(Width, 0)};
  }
  if (auto Select = dyn_cast_or_null<LLVM::SelectOp>(Op))
    if (std::optional<APInt> IfTrue = getConstant(Select.getTrueValue()))
      if (std::optional<APInt> IfFalse = getConstant(Select.getFalseValue()))
        return Choice{Select.getCondition(), *IfTrue, *IfFalse};
  return std::nullopt;
}

bool isConstant(Value V, int64_t Number) {
  std::optional<APInt> Constant = getConstant(V);
  return Constant &&
         *Constant == APInt(64, Number).sextOrTrunc(Constant->getBitWidth());
}

class Folder {
public:
  Folder(Emitter &E, Operation *Op)
      : E(E), Op(Op), T(Op->getResult(0).getType()), A(Op->getOperand(0)),
        B(Op->getNumOperands() > 1 ? Op->getOperand(1) : nullptr) {}

  Value foldInteger();
  Value foldOther();

private:
  template <typename OpType, typename... Arguments>
  Value build(Arguments &&...Args) {
    Operation *New = E.make<OpType>(std::forward<Arguments>(Args)...);
    if (E.mayBuild(New, Op))
      return E.emit(New).front();
    E.discard(New);
    return nullptr;
  }
  Value compare(Predicate P, Value Left, Value Right) {
    return build<LLVM::ICmpOp>(toDialect(P), Left, Right);
  }
  Value negate(Value Condition) {
    return build<LLVM::XOrOp>(Condition, E.constant(APInt(1, 1)));
  }
  unsigned getWidth(Value V) const { return getBitCount(V.getType()); }

  Value foldSub();
  Value foldAndOr();
  Value foldXor();
  Value foldShift();
  Value foldExtension();
  Value foldTruncation();
  Value foldCompare(LLVM::ICmpOp Compare);
  Value foldCompareWithConstant(Predicate P, const APInt &Bound);
  Value foldSelect(LLVM::SelectOp Select);
  Value foldTieBreak(LLVM::SelectOp Select);
  Value foldExtraction(LLVM::ExtractValueOp Extract);

  Emitter &E;
  Operation *Op;
  Type T;
  Value A, B;
};

} // namespace

Value Folder::foldSub() {
  if (isConstant(B, 0))
    return A;
  if (A == B)
    return E.constant(T, 0);
  if (auto Sum = A.getDefiningOp<LLVM::AddOp>())
    if (Sum.getLhs() == B || Sum.getRhs() == B)
      return Sum.getOperand(Sum.getLhs() == B);
  return T.isInteger(1) ? build<LLVM::XOrOp>(A, B) : nullptr;
}

Value Folder::foldAndOr() {
  llvm::KnownBits Left = E.getFacts(A).Bits, Right = E.getFacts(B).Bits;
  if (isa<LLVM::OrOp>(Op))
    std::swap(Left, Right);
  // As masks, `Left` has no bit that `Right` lacks, or the reverse.
  if (A == B || (Left.Zero | Right.One).isAllOnes())
    return A;
  return (Right.Zero | Left.One).isAllOnes() ? B : nullptr;
}

Value Folder::foldXor() {
  if (isConstant(B, 0))
    return A;
  if (A == B)
    return E.constant(T, 0);
  if (auto Inner = A.getDefiningOp<LLVM::XOrOp>(); Inner && Inner.getRhs() == B)
    return Inner.getLhs();
  if (auto Compare = A.getDefiningOp<LLVM::ICmpOp>(); Compare && getConstant(B))
    return compare(CmpInst::getInversePredicate(getPredicate(Compare)),
                   Compare.getLhs(), Compare.getRhs());
  return nullptr;
}

Value Folder::foldShift() {
  std::optional<APInt> Amount = getConstant(B);
  if (isConstant(A, 0) || isConstant(B, 0) ||
      (isa<LLVM::AShrOp>(Op) && E.getFacts(A).getSignedBits() == 1))
    return A;
  if (Amount && Amount->uge(getWidth(A)))
    return E.constant(T, 0);
  auto Masked = A.getDefiningOp<LLVM::AndOp>();
  if (!Amount || !Masked || !isa<LLVM::ShlOp>(Op))
    return nullptr;
  std::optional<APInt> Mask = getConstant(Masked.getRhs());
  if (Mask && (~*Mask).shl(*Amount).isZero())
    return build<LLVM::ShlOp>(Masked.getLhs(), B);
  return nullptr;
}

Value Folder::foldExtension() {
  bool IsSigned = isa<LLVM::SExtOp>(Op);
  Operation *Inner = A.getDefiningOp();
  if (isa_and_present<LLVM::ZExtOp>(Inner))
    return build<LLVM::ZExtOp>(T, Inner->getOperand(0));
  if (isa_and_present<LLVM::SExtOp>(Inner) && IsSigned)
    return build<LLVM::SExtOp>(T, Inner->getOperand(0));
  if (!isa_and_present<LLVM::TruncOp>(Inner) ||
      Inner->getOperand(0).getType() != T)
    return nullptr;
  Value Whole = Inner->getOperand(0);
  if (IsSigned)
    return E.getFacts(Whole).getSignedBits() <= getWidth(A) ? Whole : nullptr;
  return build<LLVM::AndOp>(
      Whole, E.constant(APInt::getLowBitsSet(getWidth(Whole), getWidth(A))));
}

Value Folder::foldTruncation() {
  Operation *Inner = A.getDefiningOp();
  if (!isa_and_present<LLVM::ZExtOp, LLVM::SExtOp, LLVM::TruncOp>(Inner))
    return nullptr;
  Value Source = Inner->getOperand(0);
  if (Source.getType() == T)
    return Source;
  if (getWidth(Source) > getBitCount(T))
    return build<LLVM::TruncOp>(T, Source);
  return isa<LLVM::ZExtOp>(Inner) ? build<LLVM::ZExtOp>(T, Source)
                                  : build<LLVM::SExtOp>(T, Source);
}

Value Folder::foldCompareWithConstant(Predicate P, const APInt &Bound) {
  auto Region = llvm::ConstantRange::makeExactICmpRegion(P, Bound);
  if (std::optional<Choice> Either = getChoice(A)) {
    bool IfTrue = Region.contains(Either->IfTrue);
    if (IfTrue == Region.contains(Either->IfFalse))
      return E.constant(APInt(1, IfTrue));
    return IfTrue ? Either->Condition : negate(Either->Condition);
  }
  if (!CmpInst::isEquality(P)) {
    // A test for zero is the form that other folds know.
    Value Zero = E.constant(A.getType(), 0);
    if (const APInt *Only = Region.getSingleElement(); Only && Only->isZero())
      return compare(CmpInst::ICMP_EQ, A, Zero);
    const APInt *Missing = Region.getSingleMissingElement();
    return Missing && Missing->isZero() ? compare(CmpInst::ICMP_NE, A, Zero)
                                        : nullptr;
  }
  Operation *Inner = A.getDefiningOp();
  if (Bound.isZero() && isa_and_present<LLVM::XOrOp>(Inner) && hasOneRealUse(A))
    return compare(P, Inner->getOperand(0), Inner->getOperand(1));
  return nullptr;
}

Value Folder::foldCompare(LLVM::ICmpOp Compare) {
  Predicate P = getPredicate(Compare);
  if (std::optional<bool> Outcome = E.Around.Known.decide(P, A, B))
    return E.constant(APInt(1, *Outcome));
  if (!isa<IntegerType>(A.getType()))
    return nullptr;
  if (getConstant(A) && !getConstant(B))
    return compare(CmpInst::getSwappedPredicate(P), B, A);
  if (CmpInst::isSigned(P) && E.getFacts(A).Bits.isNonNegative() &&
      E.getFacts(B).Bits.isNonNegative())
    return compare(llvm::ICmpInst::getUnsignedPredicate(P), A, B);
  std::optional<APInt> Bound = getConstant(B);
  return Bound ? foldCompareWithConstant(P, *Bound) : nullptr;
}

/// `a == b ? constant : a < b` is `a < b` or `a <= b`. A wide comparison takes
/// this form when its low words decide nothing.
Value Folder::foldTieBreak(LLVM::SelectOp Select) {
  auto Tie = A.getDefiningOp<LLVM::ICmpOp>();
  auto Order = Select.getFalseValue().getDefiningOp<LLVM::ICmpOp>();
  std::optional<APInt> IfTied = getConstant(B);
  if (!Tie || !Order || !IfTied || getPredicate(Tie) != CmpInst::ICMP_EQ ||
      Tie.getLhs() != Order.getLhs())
    return nullptr;
  Predicate P = getPredicate(Order);
  if (Tie.getRhs() != Order.getRhs()) {
    std::optional<APInt> Point = getConstant(Tie.getRhs());
    std::optional<APInt> Bound = getConstant(Order.getRhs());
    if (!Point || !Bound)
      return nullptr;
    auto Region = llvm::ConstantRange::makeExactICmpRegion(P, *Bound);
    std::optional<llvm::ConstantRange> Exact =
        IfTied->isOne()
            ? Region.exactUnionWith(*Point)
            : Region.exactIntersectWith(llvm::ConstantRange(*Point).inverse());
    if (!Exact || !Exact->getEquivalentICmp(P, *Bound))
      return nullptr;
    return compare(P, Tie.getLhs(), E.constant(*Bound));
  }
  if (CmpInst::isTrueWhenEqual(P) == IfTied->isOne())
    return Order;
  if (CmpInst::isEquality(P))
    return B;
  return compare(CmpInst::getFlippedStrictnessPredicate(P), Tie.getLhs(),
                 Tie.getRhs());
}

Value Folder::foldSelect(LLVM::SelectOp Select) {
  Value IfFalse = Select.getFalseValue();
  if (std::optional<APInt> Condition = getConstant(A))
    return Condition->isOne() ? B : IfFalse;
  if (B == IfFalse)
    return B;
  if (auto Not = A.getDefiningOp<LLVM::XOrOp>();
      Not && isConstant(Not.getRhs(), -1))
    return build<LLVM::SelectOp>(Not.getLhs(), IfFalse, B);
  if (!T.isInteger(1))
    return nullptr;
  if (getConstant(B) && getConstant(IfFalse))
    return isConstant(B, -1) ? A : negate(A);
  return foldTieBreak(Select);
}

Value Folder::foldExtraction(LLVM::ExtractValueOp Extract) {
  ArrayRef<int64_t> Wanted = Extract.getPosition();
  auto Insert = A.getDefiningOp<LLVM::InsertValueOp>();
  for (int Budget = 64; Insert && Budget; --Budget) {
    if (Insert.getPosition() == Wanted)
      return Insert.getValue();
    if (Insert.getPosition().front() == Wanted.front())
      break;
    Insert = Insert.getContainer().getDefiningOp<LLVM::InsertValueOp>();
  }
  return nullptr;
}

Value Folder::foldInteger() {
  if (isa<LLVM::AddOp, LLVM::MulOp, LLVM::AndOp, LLVM::OrOp, LLVM::XOrOp>(Op) &&
      getConstant(A)) {
    std::swap(A, B);
    Op->setOperands({A, B});
  }
  bool IsBoolean = T.isInteger(1);
  return llvm::TypeSwitch<Operation *, Value>(Op)
      .Case([&](LLVM::AddOp) {
        return isConstant(B, 0) ? A
               : IsBoolean      ? build<LLVM::XOrOp>(A, B)
                                : nullptr;
      })
      .Case([&](LLVM::SubOp) { return foldSub(); })
      .Case<LLVM::MulOp, LLVM::UDivOp, LLVM::SDivOp>(
          [&](Operation *) { return isConstant(B, 1) ? A : nullptr; })
      .Case([&](LLVM::URemOp) {
        return E.getFacts(A).Range.icmp(CmpInst::ICMP_ULT, E.getFacts(B).Range)
                   ? A
                   : nullptr;
      })
      .Case<LLVM::AndOp, LLVM::OrOp>([&](Operation *) { return foldAndOr(); })
      .Case([&](LLVM::XOrOp) { return foldXor(); })
      .Case<LLVM::ShlOp, LLVM::LShrOp, LLVM::AShrOp>(
          [&](Operation *) { return foldShift(); })
      .Case<LLVM::ZExtOp, LLVM::SExtOp>(
          [&](Operation *) { return foldExtension(); })
      .Case([&](LLVM::TruncOp) { return foldTruncation(); })
      .Default([&](Operation *) { return foldOther(); });
}

Value Folder::foldOther() {
  return llvm::TypeSwitch<Operation *, Value>(Op)
      .Case([&](LLVM::ICmpOp Compare) {
        return T.isInteger(1) ? foldCompare(Compare) : nullptr;
      })
      .Case([&](LLVM::SelectOp Select) { return foldSelect(Select); })
      .Case(
          [&](LLVM::ExtractValueOp Extract) { return foldExtraction(Extract); })
      .Case([&](LLVM::LoadOp Load) {
        std::optional<APInt> Data = E.Options.Globals
                                        ? readConstant(Load, *E.Options.Globals)
                                        : std::nullopt;
        return Data ? E.constant(*Data) : nullptr;
      })
      .Case([&](LLVM::FreezeOp) {
        return isa_and_present<LLVM::ConstantOp, LLVM::FreezeOp>(
                   A.getDefiningOp())
                   ? A
                   : nullptr;
      })
      .Case<LLVM::PtrToIntOp, LLVM::IntToPtrOp>([&](Operation *) -> Value {
        Operation *Inner = A.getDefiningOp();
        // The back end may reason from a pointer's origin, so only the integer
        // makes the round trip unchanged.
        return isa_and_present<LLVM::IntToPtrOp>(Inner) && T.isInteger(64) &&
                       Inner->getOperand(0).getType() == T
                   ? Inner->getOperand(0)
                   : nullptr;
      })
      .Case([&](LLVM::GEPOp Address) -> Value {
        auto IsZero = [](auto Index) {
          auto Dynamic = dyn_cast<Value>(Index);
          return Dynamic ? isConstant(Dynamic, 0)
                         : cast<IntegerAttr>(Index).getValue().isZero();
        };
        return A.getType() == T && llvm::all_of(Address.getIndices(), IsZero)
                   ? A
                   : nullptr;
      })
      .Default(Value());
}

Value sbf::legalize::simplify(Emitter &E, Operation *Op) {
  for (OpOperand &Operand : Op->getOpOperands())
    if (const APInt *Constant = E.Around.Known.findConstant(Operand.get()))
      Operand.set(E.constant(*Constant));
  if (Op->getNumResults() != 1 || !Op->getNumOperands())
    return nullptr;
  if (!isIntegerOp(Op))
    return Folder(E, Op).foldOther();
  Facts Known = E.Around.Known.infer(Op);
  if (const APInt *Constant = Known.getConstant())
    return E.constant(*Constant);
  E.Around.Known.set(Op->getResult(0), std::move(Known));
  return Folder(E, Op).foldInteger();
}

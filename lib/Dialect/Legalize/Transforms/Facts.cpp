//===- Facts.cpp - Known bits, ranges and orders of integers --------------===//

#include "Dialect/Legalize/Transforms/Facts.h"

#include "Dialect/SBF/IR/SBFOps.h"
#include "LLVMBridge/LoadFacts.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf::legalize;
using llvm::CmpInst;
using llvm::ConstantRange;
using llvm::KnownBits;

Facts::Facts(KnownBits NewBits, ConstantRange NewRange)
    : Bits(std::move(NewBits)), Range(std::move(NewRange)) {
  // Only code that never runs has contradictory facts.
  if (!Range.isEmptySet())
    Bits = Bits.unionWith(Range.toKnownBits());
  if (!Bits.hasConflict() && !Bits.isUnknown())
    Range =
        Bits.isConstant()
            ? ConstantRange(Bits.getConstant())
            : Range.intersectWith(ConstantRange::fromKnownBits(Bits, false));
  if (Bits.hasConflict() || Range.isEmptySet())
    *this = Facts(Bits.getBitWidth());
}

unsigned Facts::getSignedBits() const {
  return std::min(Range.getMinSignedBits(), Bits.countMaxSignificantBits());
}

Facts Facts::meet(const Facts &Other) const {
  return {Bits.unionWith(Other.Bits), Range.intersectWith(Other.Range)};
}

Facts Facts::join(const Facts &Other) const {
  return {Bits.intersectWith(Other.Bits), Range.unionWith(Other.Range)};
}

Facts Facts::extract(unsigned Offset, unsigned Width) const {
  unsigned Whole = Bits.getBitWidth();
  if (Width == Whole)
    return *this;
  return {Bits.extractBits(Width, Offset),
          Range.ashr(ConstantRange(APInt(Whole, Offset))).truncate(Width)};
}

std::optional<APInt> sbf::legalize::getConstant(Value V) {
  if (auto Constant = V.getDefiningOp<LLVM::ConstantOp>())
    if (auto Number = dyn_cast<IntegerAttr>(Constant.getValue());
        Number && isa<IntegerType>(V.getType()))
      return Number.getValue().sextOrTrunc(V.getType().getIntOrFloatBitWidth());
  return std::nullopt;
}

// In the order of the dialect's enumeration.
static constexpr Predicate Predicates[] = {
    CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,  CmpInst::ICMP_SLT, CmpInst::ICMP_SLE,
    CmpInst::ICMP_SGT, CmpInst::ICMP_SGE, CmpInst::ICMP_ULT, CmpInst::ICMP_ULE,
    CmpInst::ICMP_UGT, CmpInst::ICMP_UGE};

Predicate sbf::legalize::getPredicate(LLVM::ICmpOp Compare) {
  return Predicates[unsigned(Compare.getPredicate())];
}

LLVM::ICmpPredicate sbf::legalize::toDialect(Predicate P) {
  return LLVM::ICmpPredicate(llvm::find(Predicates, P) - Predicates);
}

//===--- Inference --------------------------------------------------------===//

bool sbf::legalize::isIntegerOp(Operation *Op) {
  auto IsInteger = [](Type T) {
    return isa<IntegerType>(T) && !T.isInteger(0);
  };
  return Op->getNumResults() == 1 && Op->getNumOperands() > 0 &&
         IsInteger(Op->getResult(0).getType()) &&
         llvm::all_of(Op->getOperandTypes(), IsInteger);
}

/// Bitwise ops keep copies of the sign, which neither half of `Facts` sees.
static Facts keepSignCopies(KnownBits Bits, const ConstantRange &Range,
                            const Facts &A, const Facts &B) {
  unsigned Width = Bits.getBitWidth();
  unsigned Needed = std::max(A.getSignedBits(), B.getSignedBits());
  if (Needed == Width)
    return {std::move(Bits), Range};
  return {
      std::move(Bits),
      Range.intersectWith(ConstantRange::getFull(Needed).signExtend(Width))};
}

static Facts inferComparison(Predicate P, const Facts &A, const Facts &B) {
  if (A.Range.icmp(P, B.Range))
    return Facts(APInt(1, 1));
  if (A.Range.icmp(CmpInst::getInversePredicate(P), B.Range))
    return Facts(APInt(1, 0));
  if (CmpInst::isEquality(P) && KnownBits::eq(A.Bits, B.Bits) == false)
    return Facts(APInt(1, P == CmpInst::ICMP_NE));
  return Facts(1U);
}

static Facts inferShift(Operation *Op, const Facts &A, const Facts &B) {
  unsigned Width = A.Bits.getBitWidth();
  if (B.Range.getUnsignedMax().uge(Width))
    return Facts(Width);
  // Known bits try every amount, which is slow for wide types.
  bool IsCheap = B.getConstant() || Width <= 64;
  KnownBits None(Width);
  if (isa<LLVM::ShlOp>(Op))
    return {IsCheap ? KnownBits::shl(A.Bits, B.Bits) : None,
            A.Range.shl(B.Range)};
  if (isa<LLVM::LShrOp>(Op))
    return {IsCheap ? KnownBits::lshr(A.Bits, B.Bits) : None,
            A.Range.lshr(B.Range)};
  return {IsCheap ? KnownBits::ashr(A.Bits, B.Bits) : None,
          A.Range.ashr(B.Range)};
}

static Facts inferDivision(Operation *Op, const Facts &A, const Facts &B) {
  KnownBits None(A.Bits.getBitWidth());
  const APInt *X = A.getConstant(), *Y = B.getConstant();
  bool IsExact = X && Y && !Y->isZero();
  if (isa<LLVM::UDivOp>(Op))
    return IsExact ? Facts(X->udiv(*Y)) : Facts(None, A.Range.udiv(B.Range));
  if (isa<LLVM::URemOp>(Op))
    return IsExact ? Facts(X->urem(*Y)) : Facts(None, A.Range.urem(B.Range));
  if (isa<LLVM::SDivOp>(Op))
    return IsExact ? Facts(X->sdiv(*Y)) : Facts(None, A.Range.sdiv(B.Range));
  return IsExact ? Facts(X->srem(*Y)) : Facts(None, A.Range.srem(B.Range));
}

static Facts inferBinary(Operation *Op, const Facts &A, const Facts &B) {
  unsigned Width = Op->getResult(0).getType().getIntOrFloatBitWidth();
  auto OfRange = [&](ConstantRange Range) {
    return Facts(KnownBits(Width), std::move(Range));
  };
  ConstantRange Full(Width, true);
  return llvm::TypeSwitch<Operation *, Facts>(Op)
      .Case([&](LLVM::ICmpOp Compare) {
        return inferComparison(getPredicate(Compare), A, B);
      })
      .Case([&](LLVM::AddOp) {
        return Facts(KnownBits::add(A.Bits, B.Bits), A.Range.add(B.Range));
      })
      .Case([&](LLVM::SubOp) {
        return Facts(KnownBits::sub(A.Bits, B.Bits), A.Range.sub(B.Range));
      })
      .Case([&](LLVM::MulOp) {
        return Facts(KnownBits::mul(A.Bits, B.Bits), A.Range.multiply(B.Range));
      })
      .Case([&](LLVM::AndOp) {
        return keepSignCopies(A.Bits & B.Bits, A.Range.binaryAnd(B.Range), A,
                              B);
      })
      .Case([&](LLVM::OrOp) {
        return keepSignCopies(A.Bits | B.Bits, A.Range.binaryOr(B.Range), A, B);
      })
      .Case([&](LLVM::XOrOp) {
        return keepSignCopies(A.Bits ^ B.Bits, Full, A, B);
      })
      .Case<LLVM::ShlOp, LLVM::LShrOp, LLVM::AShrOp>(
          [&](Operation *) { return inferShift(Op, A, B); })
      .Case<LLVM::UDivOp, LLVM::URemOp, LLVM::SDivOp, LLVM::SRemOp>(
          [&](Operation *) { return inferDivision(Op, A, B); })
      .Case([&](sbf::UMulHOp) {
        return Facts(KnownBits::mulhu(A.Bits, B.Bits), Full);
      })
      .Case([&](sbf::SMulHOp) {
        return Facts(KnownBits::mulhs(A.Bits, B.Bits), Full);
      })
      .Case([&](LLVM::UMinOp) { return OfRange(A.Range.umin(B.Range)); })
      .Case([&](LLVM::UMaxOp) { return OfRange(A.Range.umax(B.Range)); })
      .Case([&](LLVM::SMinOp) { return OfRange(A.Range.smin(B.Range)); })
      .Case([&](LLVM::SMaxOp) { return OfRange(A.Range.smax(B.Range)); })
      .Default([&](Operation *) { return Facts(Width); });
}

static Facts inferUnary(Operation *Op, const Facts &A) {
  unsigned Width = Op->getResult(0).getType().getIntOrFloatBitWidth();
  // MLIR lets a cast go the wrong way, which only LLVM's verifier refuses.
  if (isa<LLVM::TruncOp>(Op) ? Width > A.Bits.getBitWidth()
                             : Width < A.Bits.getBitWidth())
    return Facts(Width);
  KnownBits None(Width);
  return llvm::TypeSwitch<Operation *, Facts>(Op)
      .Case([&](LLVM::ZExtOp) {
        return Facts(A.Bits.zext(Width), A.Range.zeroExtend(Width));
      })
      .Case([&](LLVM::SExtOp) {
        return Facts(A.Bits.sext(Width), A.Range.signExtend(Width));
      })
      .Case([&](LLVM::TruncOp) { return A.extract(0, Width); })
      .Case([&](LLVM::ByteSwapOp) {
        return Width % 16
                   ? Facts(Width)
                   : Facts(A.Bits.byteSwap(), ConstantRange(Width, true));
      })
      .Case([&](LLVM::AbsOp) { return Facts(None, A.Range.abs()); })
      .Case([&](LLVM::CtPopOp) { return Facts(None, A.Range.ctpop()); })
      .Case([&](LLVM::CountLeadingZerosOp) {
        return Facts(None, A.Range.ctlz());
      })
      .Case([&](LLVM::CountTrailingZerosOp) {
        return Facts(None, A.Range.cttz());
      })
      .Default([&](Operation *) { return Facts(Width); });
}

Facts sbf::legalize::inferFacts(Operation *Op, ArrayRef<Facts> Operands) {
  if (Operands.size() == 1)
    return inferUnary(Op, Operands[0]);
  if (Operands.size() == 2)
    return inferBinary(Op, Operands[0], Operands[1]);
  if (!isa<LLVM::SelectOp>(Op))
    return Facts(Op->getResult(0).getType().getIntOrFloatBitWidth());
  if (const APInt *Condition = Operands[0].getConstant())
    return Operands[Condition->isOne() ? 1 : 2];
  return Operands[1].join(Operands[2]);
}

//===--- The table --------------------------------------------------------===//

Facts FactTable::get(Value V) const {
  if (auto Found = Table.find(V); Found != Table.end())
    return Found->second;
  if (std::optional<APInt> Constant = getConstant(V))
    return Facts(*Constant);
  unsigned Width = V.getType().getIntOrFloatBitWidth();
  if (auto Load = V.getDefiningOp<LLVM::LoadOp>())
    if (auto Range =
            Load->getAttrOfType<LLVM::ConstantRangeAttr>(RangeAttrName);
        Range && Range.getLower().getBitWidth() == Width)
      return {KnownBits(Width),
              ConstantRange::getNonEmpty(Range.getLower(), Range.getUpper())};
  return Facts(Width);
}

const APInt *FactTable::findConstant(Value V) const {
  auto Found = Table.find(V);
  return Found == Table.end() ? nullptr : Found->second.getConstant();
}

void FactTable::set(Value V, Facts Known) {
  Table.insert_or_assign(V, std::move(Known));
}

Facts FactTable::infer(Operation *Op) const {
  SmallVector<Facts, 3> Operands;
  for (Value Operand : Op->getOperands())
    Operands.push_back(get(Operand));
  return inferFacts(Op, Operands);
}

void FactTable::narrow(Value V, const Facts &Known) {
  if (getConstant(V))
    return;
  Facts Old = get(V);
  set(V, Old.meet(Known));
  Scopes.back().OldFacts.emplace_back(V, std::move(Old));
}

/// Two values are equal, or in one of two orders as unsigned and one of two as
/// signed. These are the cases, one bit each, in which `P` holds.
static unsigned getOrders(Predicate P) {
  constexpr unsigned Equal = 1, Below = 0b00110, Above = 0b11000,
                     Less = 0b01010, Greater = 0b10100;
  // In the order of `Predicates`.
  constexpr unsigned Orders[] = {Equal,   Below | Above,   Less,  Less | Equal,
                                 Greater, Greater | Equal, Below, Below | Equal,
                                 Above,   Above | Equal};
  return Orders[unsigned(toDialect(P))];
}

void FactTable::assume(Predicate P, Value Left, Value Right) {
  for (int Side = 0; Side != 2; ++Side) {
    unsigned &Excluded = ExcludedOrders[{Left, Right}];
    Scopes.back().OldOrders.push_back({{Left, Right}, Excluded});
    Excluded |= getOrders(CmpInst::getInversePredicate(P));
    if (auto T = dyn_cast<IntegerType>(Left.getType()))
      narrow(Left, {KnownBits(T.getWidth()),
                    ConstantRange::makeAllowedICmpRegion(P, get(Right).Range)});
    std::swap(Left, Right);
    P = CmpInst::getSwappedPredicate(P);
  }
}

std::optional<bool> FactTable::decide(Predicate P, Value Left,
                                      Value Right) const {
  unsigned Excluded = Left == Right ? getOrders(CmpInst::ICMP_NE)
                                    : ExcludedOrders.lookup({Left, Right});
  if (!(getOrders(P) & ~Excluded))
    return false;
  if (!(getOrders(CmpInst::getInversePredicate(P)) & ~Excluded))
    return true;
  return std::nullopt;
}

void FactTable::leaveScope() {
  for (auto &[V, Old] : llvm::reverse(Scopes.back().OldFacts))
    set(V, std::move(Old));
  for (auto [Values, Old] : llvm::reverse(Scopes.back().OldOrders))
    ExcludedOrders[Values] = Old;
  Scopes.pop_back();
}

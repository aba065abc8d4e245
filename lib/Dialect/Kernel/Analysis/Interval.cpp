//===- Interval.cpp - Intervals of exact integers, and arithmetic on them -===//
//
// Infinity is a number so far past the representable ones that adding any of
// them to it, or multiplying it by any but 0, saturates back to infinity.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/Analysis/Interval.h"

#include "Dialect/Kernel/IR/KernelOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

constexpr unsigned InfinityBits = ExactBits + 2;
/// A longer shift has the same effect on a saturated range.
constexpr unsigned LongestShift = ExactBits + 8;
constexpr unsigned BoundBits = 2 * ExactBits + WordBits;

Bound kernel::makeBound(int64_t Number) {
  return Bound(APInt(BoundBits, Number, /*isSigned=*/true), false);
}

Bound kernel::powerOfTwo(unsigned Exponent) {
  return Bound(APInt::getOneBitSet(BoundBits, Exponent), false);
}

static Bound next(Bound B) { return ++B; }
static Bound previous(Bound B) { return --B; }
static Interval only(const Bound &B) { return {B, B}; }

const Interval &Interval::all() {
  static const Interval All(-powerOfTwo(InfinityBits),
                            powerOfTwo(InfinityBits));
  return All;
}

const Interval &Interval::representable() {
  static const Interval Representable = ofBits(ExactBits + 1, /*Signed=*/true);
  return Representable;
}

static Interval atLeast(int64_t Lo) {
  return {makeBound(Lo), Interval::all().Hi};
}
static Interval atMost(int64_t Hi) {
  return {Interval::all().Lo, makeBound(Hi)};
}

Interval Interval::ofBits(unsigned Bits, bool Signed) {
  if (!Signed || Bits == 0)
    return {makeBound(0), previous(powerOfTwo(Bits))};
  return {-powerOfTwo(Bits - 1), previous(powerOfTwo(Bits - 1))};
}

Interval Interval::ofConstant(const APInt &Signed) {
  if (Signed.getSignificantBits() <= InfinityBits)
    return only(Bound(Signed.sextOrTrunc(BoundBits), false));
  return only(Signed.isNegative() ? all().Lo : all().Hi).saturate();
}

Interval Interval::ofType(Type T) {
  if (auto Integer = dyn_cast<IntegerType>(T))
    return ofBits(Integer.getWidth(), Integer.isSigned());
  if (auto Enum = dyn_cast<EnumType>(T))
    return Interval(0, Enum.getVariants().size() - 1);
  return isa<BytesType>(T) ? Interval(0, MaxSize) : all();
}

unsigned Interval::getBits() const {
  if (isEmpty())
    return 1;
  if (isSigned())
    return std::max(Lo.getSignificantBits(), Hi.getSignificantBits());
  return std::max(Hi.getActiveBits(), 1U);
}

Interval Interval::join(const Interval &Other) const {
  if (isEmpty() || Other.isEmpty())
    return isEmpty() ? Other : *this;
  return {std::min(Lo, Other.Lo), std::max(Hi, Other.Hi)};
}

Interval Interval::meet(const Interval &Other) const {
  Interval Common(std::max(Lo, Other.Lo), std::min(Hi, Other.Hi));
  return Common.isEmpty() ? Interval() : Common;
}

Interval Interval::saturate() const {
  if (isBounded())
    return *this;
  const Interval &Limit = representable();
  return {Lo < Limit.Lo ? all().Lo : std::min(Lo, next(Limit.Hi)),
          Hi > Limit.Hi ? all().Hi : std::max(Hi, previous(Limit.Lo))};
}

raw_ostream &kernel::operator<<(raw_ostream &Out, const Interval &R) {
  if (R.isEmpty())
    return Out << "never";
  auto Print = [&](const Bound &B) {
    Bound Size(B.abs(), false);
    Out << (B.isNegative() ? "-" : "");
    if (Size >= Interval::all().Hi)
      Out << "inf";
    else if (Size.getActiveBits() > 16 && Size.isPowerOf2())
      Out << "2^" << Size.logBase2();
    else if (Size.getActiveBits() > 16 && Size.isMask())
      Out << "2^" << Size.getActiveBits() << (B.isNegative() ? "+1" : "-1");
    else
      Out << Size;
  };
  Out << '[';
  Print(R.Lo);
  Out << ", ";
  Print(R.Hi);
  return Out << ']';
}

//===--- Comparisons ------------------------------------------------------===//

unsigned kernel::getOrder(Predicate P) {
  switch (P) {
  case Predicate::eq:
    return Equal;
  case Predicate::ne:
    return Less | Greater;
  case Predicate::lt:
    return Less;
  case Predicate::le:
    return Less | Equal;
  case Predicate::gt:
    return Greater;
  case Predicate::ge:
    return Greater | Equal;
  }
  llvm_unreachable("unknown predicate");
}

unsigned kernel::getOrder(const Interval &A, const Interval &B) {
  if (A.isEmpty() || B.isEmpty())
    return 0;
  return (A.Lo < B.Hi ? Less : 0) | (A.Hi > B.Lo ? Greater : 0) |
         (A.Lo <= B.Hi && B.Lo <= A.Hi ? Equal : 0);
}

unsigned kernel::reverseOrder(unsigned Order) {
  return (Order & Equal) | (Order & Less ? Greater : 0) |
         (Order & Greater ? Less : 0);
}

Interval kernel::refine(const Interval &A, unsigned Order, const Interval &B) {
  Interval Result;
  if (B.isEmpty())
    return Result;
  if (Order & Equal)
    Result = A.meet(B);
  if (Order & Less)
    Result = Result.join(A.meet({Interval::all().Lo, previous(B.Hi)}));
  if (Order & Greater)
    Result = Result.join(A.meet({next(B.Lo), Interval::all().Hi}));
  return Result;
}

//===--- Arithmetic -------------------------------------------------------===//

/// The range of a function that is monotonic in each operand.
template <typename Function>
static Interval atCorners(const Interval &A, const Interval &B, Function F) {
  if (A.isEmpty() || B.isEmpty())
    return {};
  Bound Corners[] = {F(A.Lo, B.Lo), F(A.Lo, B.Hi), F(A.Hi, B.Lo),
                     F(A.Hi, B.Hi)};
  return {*llvm::min_element(Corners), *llvm::max_element(Corners)};
}

Interval kernel::operator+(const Interval &A, const Interval &B) {
  if (A.isEmpty() || B.isEmpty())
    return {};
  return {A.Lo + B.Lo, A.Hi + B.Hi};
}

Interval kernel::operator-(const Interval &A) { return {-A.Hi, -A.Lo}; }
Interval kernel::operator-(const Interval &A, const Interval &B) {
  return A + -B;
}

Interval kernel::operator*(const Interval &A, const Interval &B) {
  return atCorners(A, B, std::multiplies<>());
}

Interval kernel::absolute(const Interval &A) {
  if (!A.isSigned())
    return A;
  return A.Hi.isNegative() ? -A : Interval(makeBound(0), std::max(-A.Lo, A.Hi));
}

static Interval invert(const Interval &A) { return {~A.Hi, ~A.Lo}; }

static Interval bitwiseAnd(const Interval &A, const Interval &B) {
  if (A.isConstant() && B.isConstant())
    return only(A.Lo & B.Lo);
  // The result has no bit that a non-negative operand lacks.
  if (!A.isSigned() && !B.isSigned())
    return {makeBound(0), std::min(A.Hi, B.Hi)};
  if (!A.isSigned() || !B.isSigned())
    return {makeBound(0), A.isSigned() ? B.Hi : A.Hi};
  return {-powerOfTwo(std::min(A.Lo, B.Lo).getSignificantBits() - 1),
          std::max(A.Hi, B.Hi)};
}

static Interval bitwiseXor(const Interval &A, const Interval &B) {
  if (A.isConstant() && B.isConstant())
    return only(A.Lo ^ B.Lo);
  Interval Both = A.join(B);
  return Interval::ofBits(Both.getBits(), Both.isSigned());
}

static unsigned getShift(const Bound &Count) {
  return Count.getLimitedValue(LongestShift);
}

static bool isInfinite(const Bound &B) {
  return B.abs().uge(Interval::all().Hi);
}

/// `Base ** Exponent` for non-negative operands, or infinity.
static Bound raise(const Bound &Base, const Bound &Exponent) {
  Bound Power = makeBound(1);
  for (unsigned Left = getShift(Exponent); Left && !isInfinite(Power); --Left)
    Power *= Base;
  return std::min(Power, Interval::all().Hi);
}

static Interval power(const Interval &Base, const Interval &Exponent) {
  if (Exponent.isEmpty())
    return {};
  Interval Size = atCorners(absolute(Base), Exponent, raise);
  if (!Base.isSigned() || (Exponent.isConstant() && !Exponent.Lo[0]))
    return Size;
  return Exponent.isConstant() && Base.Hi.isNegative() ? -Size
                                                       : Size.join(-Size);
}

static Interval divide(const Interval &A, const Interval &B,
                       APInt::Rounding Rounding) {
  auto Quotient = [&](const Bound &X, const Bound &Y) {
    return Bound(llvm::APIntOps::RoundingSDiv(X, Y, Rounding), false);
  };
  return atCorners(A, B.meet(atLeast(1)), Quotient)
      .join(atCorners(A, B.meet(atMost(-1)), Quotient));
}

/// `A % B` for a positive `B`.
static Interval modulo(const Interval &A, const Interval &B) {
  Interval Quotient = divide(A, B, APInt::Rounding::DOWN);
  if (Quotient.isEmpty())
    return {};
  Interval Result(makeBound(0), previous(B.Hi));
  if (Quotient.isConstant())
    return Result.meet(A - Quotient * B);
  return A.isSigned() ? Result : Result.meet({makeBound(0), A.Hi});
}

static Bound floorSqrt(const Bound &Square) {
  Bound Root(Square.sqrt(), false);
  while (Root * Root > Square)
    --Root;
  while (next(Root) * next(Root) <= Square)
    ++Root;
  return Root;
}

static Interval factors(const Interval &Product, const Interval &Other) {
  if (!Other.Lo.isStrictlyPositive())
    return Interval::all();
  auto Shrink = [&](const Bound &B) {
    return isInfinite(B) ? B : B / Other.Lo;
  };
  return Interval(Shrink(Product.Lo), Shrink(Product.Hi)).join(Interval(0, 0));
}

static Interval evaluateUnary(Opcode Code, const Interval &A) {
  Interval Size = absolute(A);
  switch (Code) {
  case Opcode::Square:
    return Size * Size;
  case Opcode::Neg:
    return -A;
  case Opcode::Invert:
    return invert(A);
  case Opcode::Abs:
    return Size;
  case Opcode::BitLength:
    return Interval(Size.Lo.getActiveBits(), Size.Hi.getActiveBits());
  case Opcode::BitCount:
    if (A.isConstant())
      return only(makeBound(Size.Lo.popcount()));
    return Interval(0, Size.Hi.getActiveBits());
  case Opcode::Isqrt:
    if (A.Hi.isNegative())
      return {};
    return {floorSqrt(A.meet(atLeast(0)).Lo), floorSqrt(A.Hi)};
  case Opcode::SquareRoots:
    if (A.Hi.isNegative() || isInfinite(A.Hi))
      return A.Hi.isNegative() ? Interval() : Interval::all();
    return {-floorSqrt(A.Hi), floorSqrt(A.Hi)};
  case Opcode::FromUnsignedBytes:
  case Opcode::FromSignedBytes:
    return Interval::ofBits(8 * A.Hi.getLimitedValue(LongestShift / 8),
                            Code == Opcode::FromSignedBytes);
  default:
    llvm_unreachable("not a unary opcode");
  }
}

static Interval evaluateInDomain(Opcode Code, const Interval &A,
                                 const Interval &B) {
  if (A.isEmpty() || B.isEmpty())
    return {};
  switch (Code) {
  case Opcode::Add:
    return A + B;
  case Opcode::Sub:
    return A - B;
  case Opcode::Mul:
    return A * B;
  case Opcode::And:
    return bitwiseAnd(A, B);
  case Opcode::Or:
    return invert(bitwiseAnd(invert(A), invert(B)));
  case Opcode::Xor:
    return bitwiseXor(A, B);
  case Opcode::Shl:
    return atCorners(A, B.meet(atLeast(0)), [](const Bound &X, const Bound &N) {
      return X << getShift(N);
    });
  case Opcode::Shr:
    return atCorners(A, B.meet(atLeast(0)), [](const Bound &X, const Bound &N) {
      return isInfinite(X) ? X : X >> getShift(N);
    });
  case Opcode::Pow:
    return power(A, B.meet(atLeast(0)));
  case Opcode::Min:
    return {std::min(A.Lo, B.Lo), std::min(A.Hi, B.Hi)};
  case Opcode::Max:
    return {std::max(A.Lo, B.Lo), std::max(A.Hi, B.Hi)};
  case Opcode::FloorDiv:
    return divide(A, B, APInt::Rounding::DOWN);
  case Opcode::CeilDiv:
    return divide(A, B, APInt::Rounding::UP);
  case Opcode::TruncDiv:
    return divide(A, B, APInt::Rounding::TOWARD_ZERO);
  case Opcode::Mod:
    // a % b == -(-a % -b)
    return modulo(A, B.meet(atLeast(1)))
        .join(-modulo(-A, (-B).meet(atLeast(1))));
  case Opcode::Factors:
    return factors(A, B);
  default:
    return evaluateUnary(Code, A);
  }
}

bool kernel::assumesRepresentable(Opcode Code) {
  return llvm::is_contained({Opcode::FloorDiv, Opcode::CeilDiv,
                             Opcode::TruncDiv, Opcode::Mod, Opcode::Isqrt,
                             Opcode::BitLength, Opcode::BitCount},
                            Code);
}

Interval kernel::evaluate(Opcode Code, const Interval &A, const Interval &B) {
  if (assumesRepresentable(Code))
    return evaluateInDomain(Code, A.clamp(), B.clamp());
  return evaluateInDomain(Code, A, B);
}

std::optional<Opcode> kernel::getOpcode(Operation *Op) {
  return llvm::TypeSwitch<Operation *, std::optional<Opcode>>(Op)
      .Case([](AddOp) { return Opcode::Add; })
      .Case([](SubOp) { return Opcode::Sub; })
      .Case([](MulOp Mul) {
        return Mul.getLhs() == Mul.getRhs() ? Opcode::Square : Opcode::Mul;
      })
      .Case([](NegOp) { return Opcode::Neg; })
      .Case([](InvertOp) { return Opcode::Invert; })
      .Case([](AndOp) { return Opcode::And; })
      .Case([](OrOp) { return Opcode::Or; })
      .Case([](XorOp) { return Opcode::Xor; })
      .Case([](ShlOp) { return Opcode::Shl; })
      .Case([](ShrOp) { return Opcode::Shr; })
      .Case([](PowOp) { return Opcode::Pow; })
      .Case([](AbsOp) { return Opcode::Abs; })
      .Case([](MinOp) { return Opcode::Min; })
      .Case([](MaxOp) { return Opcode::Max; })
      .Case([](FloorDivOp) { return Opcode::FloorDiv; })
      .Case([](CeilDivOp) { return Opcode::CeilDiv; })
      .Case([](TruncDivOp) { return Opcode::TruncDiv; })
      .Case([](ModOp) { return Opcode::Mod; })
      .Case([](IsqrtOp) { return Opcode::Isqrt; })
      .Case([](BitLengthOp) { return Opcode::BitLength; })
      .Case([](BitCountOp) { return Opcode::BitCount; })
      .Case([](FromBytesOp From) {
        return From.getIsSigned() ? Opcode::FromSignedBytes
                                  : Opcode::FromUnsignedBytes;
      })
      .Default([](Operation *) { return std::nullopt; });
}

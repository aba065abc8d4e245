//===- Arithmetic.cpp - Python's integer operations on machine integers ---===//
//
// Signed division works on magnitudes, since the machine divides unsigned.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

using Comparison = Emitter::Comparison;

static Interval below(unsigned Limit) { return Interval(0, Limit - 1); }

static Value negateIf(Emitter &E, Value Condition, Value V) {
  return E.select(Condition, E.sub(E.constant(0, getWidth(V)), V), V);
}

/// All ones if `N` is negative, otherwise 0, in `N`'s own width.
static Value getSignMask(Emitter &E, const Number &N) {
  unsigned Width = getWidth(N.Bits);
  if (!N.Values.isSigned())
    return E.constant(0, Width);
  return E.shr(N.Bits, E.constant(Width - 1), /*Signed=*/true);
}

/// `min(N, Limit)` for a non-negative `N`, in one word.
static Value limitTo(Emitter &E, const Number &N, unsigned Limit) {
  return E.select(E.compare(N, Less | Equal, E.number(Limit)),
                  E.resize(N, WordBits), E.constant(Limit));
}

Number kernel::requireRepresentable(Emitter &E, const Number &N) {
  E.require(E.isWithin(N, Interval::representable()),
            BuiltinError::OverflowError);
  return E.assume(N, Interval::representable());
}

Number kernel::emitMagnitude(Emitter &E, const Number &N) {
  Interval Size = absolute(N.Values);
  return {E.resize(negateIf(E, E.isNegative(N), N.Bits), Size.getWidth()),
          Size};
}

//===--- Bits -------------------------------------------------------------===//

Number kernel::emitBitLength(Emitter &E, const Number &N) {
  Value Size = emitMagnitude(E, N).Bits;
  Value Zeros = LLVM::CountLeadingZerosOp::create(E, Size.getType(), Size,
                                                  /*is_zero_poison=*/false);
  return {E.sub(E.constant(getWidth(Size)), E.resize(Zeros, WordBits)),
          evaluate(Opcode::BitLength, N.Values, N.Values)};
}

Number kernel::emitBitCount(Emitter &E, const Number &N) {
  Value Count = LLVM::CtPopOp::create(E, emitMagnitude(E, N).Bits);
  return {E.resize(Count, WordBits),
          evaluate(Opcode::BitCount, N.Values, N.Values)};
}

/// `Shift` by a count that is in range, and `Otherwise` by any other.
static Value shiftInRange(Emitter &E, const Number &Count, Value Otherwise,
                          function_ref<Value(Value)> Shift, unsigned Width) {
  Value InRange = E.isWithin(Count, below(Width));
  Value Word = E.resize(Count, WordBits);
  if (Width == WordBits)
    return E.select(InRange, Shift(Word), Otherwise);
  return E.choose(
      InRange, [&] { return Shift(Word); }, [&] { return Otherwise; });
}

Value kernel::emitShl(Emitter &E, Value Bits, const Number &Count) {
  unsigned Width = getWidth(Bits);
  return shiftInRange(
      E, Count, E.constant(0, Width), [&](Value N) { return E.shl(Bits, N); },
      Width);
}

Value kernel::emitShr(Emitter &E, Value Bits, const Number &Count,
                      bool Signed) {
  unsigned Width = getWidth(Bits);
  if (Signed)
    return E.shr(Bits, limitTo(E, Count, Width - 1), Signed);
  return shiftInRange(
      E, Count, E.constant(0, Width), [&](Value N) { return E.shr(Bits, N); },
      Width);
}

Value kernel::emitToFloat(Emitter &E, const Number &N) {
  constexpr unsigned FractionBits = 52;
  Type Float = E.getF64Type();
  bool Signed = N.Values.isSigned();
  auto FromWord = [&] {
    Value Word = E.resize(N, WordBits);
    return Signed ? E.make<arith::SIToFPOp>(Float, Word)
                  : E.make<arith::UIToFPOp>(Float, Word);
  };
  // The top word rounds as the whole does, if its last bit stands for the rest.
  auto FromTopWord = [&] {
    Number Size = emitMagnitude(E, N);
    Value Dropped = E.sub(emitBitLength(E, Size).Bits, E.constant(WordBits));
    Value Top = E.shr(Size.Bits, Dropped);
    Value Inexact = E.cmp(Comparison::ne, E.shl(Top, Dropped), Size.Bits);
    Top = E.bitOr(E.resize(Top, WordBits), E.resize(Inexact, WordBits));
    Value Bits = E.make<arith::BitcastOp>(E.getI64Type(),
                                          E.make<arith::UIToFPOp>(Float, Top));
    Bits = E.add(Bits, E.shl(Dropped, E.constant(FractionBits)));
    Value Sign =
        E.select(E.isNegative(N), E.constant(INT64_MIN), E.constant(0));
    return E.make<arith::BitcastOp>(Float, E.bitOr(Bits, Sign));
  };
  return E.choose(E.isWithin(N, Interval::ofBits(WordBits, Signed)), FromWord,
                  FromTopWord);
}

//===--- Division ---------------------------------------------------------===//

/// Applies an unsigned division or remainder to two magnitudes.
template <typename OpTy>
static Value divideBits(Emitter &E, Value A, Value B, unsigned Width) {
  unsigned Own = getWidth(A);
  auto Divide = [&] { return E.make<OpTy>(A, E.resize(B, Own)); };
  if (getWidth(B) <= Own)
    return E.resize(Divide(), Width);
  // A divisor that needs more words than the dividend is the larger.
  Value IsShort = E.cmp(Comparison::eq, E.shr(B, E.constant(Own)), 0);
  auto Undivided = [&] {
    return std::is_same_v<OpTy, arith::RemUIOp> ? A : E.constant(0, Own);
  };
  return E.resize(E.choose(IsShort, Divide, Undivided), Width);
}

Value kernel::emitDivide(Emitter &E, Opcode Code, const Number &A,
                         const Number &B, unsigned Width) {
  auto Divide = [&](Value X, Value Y) {
    return divideBits<arith::DivUIOp>(E, X, Y, Width);
  };
  if (Code == Opcode::FloorDiv && !B.Values.isSigned()) {
    // For a negative a, a // b == ~(~a // b).
    Value Sign = getSignMask(E, A);
    Value Quotient = Divide(E.bitXor(A.Bits, Sign), B.Bits);
    return E.bitXor(Quotient, E.resize(Sign, Width, /*Signed=*/true));
  }
  Number Dividend = emitMagnitude(E, A);
  Number Divisor = emitMagnitude(E, B);
  unsigned DividendWidth = getWidth(Dividend.Bits);
  if (Code == Opcode::CeilDiv && !A.Values.isSigned() && !B.Values.isSigned() &&
      (A.Values + B.Values).getWidth() == DividendWidth) {
    Value Slack =
        E.sub(E.resize(B, DividendWidth), E.constant(1, DividendWidth));
    return Divide(E.add(A.Bits, Slack), B.Bits);
  }

  // Rounding away from zero gives (|a| - 1) // |b| + 1, unless a is 0.
  Value DividendIsNegative = E.isNegative(A);
  Value Negative = E.bitXor(DividendIsNegative, E.isNegative(B));
  Value Away = E.constant(0, 1);
  if (Code != Opcode::TruncDiv) {
    Value Rounds = Code == Opcode::FloorDiv ? Negative : E.invert(Negative);
    Away = E.bitAnd(Rounds, E.compare(A, Less | Greater, E.number(0)));
  }
  Value Quotient =
      Divide(E.sub(Dividend.Bits, E.resize(Away, DividendWidth)), Divisor.Bits);
  return negateIf(E, Negative, E.add(Quotient, E.resize(Away, Width)));
}

Value kernel::emitModulo(Emitter &E, const Number &A, const Number &B,
                         unsigned Width) {
  auto Remainder = [&](Value X, Value Y) {
    return divideBits<arith::RemUIOp>(E, X, Y, Width);
  };
  if (!B.Values.isSigned()) {
    // For a negative a, a % b == ~(~a % b) + b.
    Value Sign = getSignMask(E, A);
    Value Rest = Remainder(E.bitXor(A.Bits, Sign), B.Bits);
    Sign = E.resize(Sign, Width, /*Signed=*/true);
    Rest = E.bitXor(Rest, Sign);
    return E.add(Rest, E.bitAnd(E.resize(B, Width), Sign));
  }
  // A remainder with the sign of a moves to the sign of b, unless it is 0.
  Value Dividend = emitMagnitude(E, A).Bits;
  Value Divisor = emitMagnitude(E, B).Bits;
  Value Size =
      divideBits<arith::RemUIOp>(E, Dividend, Divisor, getWidth(Divisor));
  Value DividendIsNegative = E.isNegative(A);
  Value Differ = E.bitXor(DividendIsNegative, E.isNegative(B));
  Value Moves = E.bitAnd(Differ, E.cmp(Comparison::ne, Size, 0));
  Value Rest = negateIf(E, DividendIsNegative, E.resize(Size, Width));
  return E.select(Moves, E.add(Rest, E.resize(B, Width)), Rest);
}

//===--- Overflow ---------------------------------------------------------===//

template <typename OpTy>
static Wrapped callIntrinsic(Emitter &E, Value A, Value B) {
  Type Pair = LLVM::LLVMStructType::getLiteral(E.getContext(),
                                               {A.getType(), E.getI1Type()});
  Value Both = OpTy::create(E, Pair, A, B);
  Value Bits = LLVM::ExtractValueOp::create(E, Both, 0);
  return {Bits, E.invert(LLVM::ExtractValueOp::create(E, Both, 1))};
}

Wrapped kernel::emitWithOverflow(Emitter &E, Opcode Code, const Number &A,
                                 const Number &B, const Interval &Machine) {
  bool Signed = Machine.isSigned();
  Value X = E.resize(A, Machine.getWidth());
  if (Code == Opcode::Shl) {
    Value Bits = emitShl(E, X, B);
    Value KeepsBits = E.cmp(Comparison::eq, emitShr(E, Bits, B, Signed), X);
    return {Bits, E.bitAnd(E.isWithin(A, Machine), KeepsBits)};
  }
  Value Y = E.resize(B, Machine.getWidth());
  if (Code == Opcode::Add) {
    if (Signed)
      return callIntrinsic<LLVM::SAddWithOverflowOp>(E, X, Y);
    Value Sum = E.add(X, Y);
    return {Sum, E.cmp(Comparison::uge, Sum, X)};
  }
  if (Code == Opcode::Sub) {
    if (Signed)
      return callIntrinsic<LLVM::SSubWithOverflowOp>(E, X, Y);
    return {E.sub(X, Y), E.cmp(Comparison::uge, X, Y)};
  }
  return Signed ? callIntrinsic<LLVM::SMulWithOverflowOp>(E, X, Y)
                : callIntrinsic<LLVM::UMulWithOverflowOp>(E, X, Y);
}

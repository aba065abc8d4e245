//===- Powers.cpp - Powers and square roots on machine integers -----------===//

#include "Arithmetic.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

using Comparison = Emitter::Comparison;
using Values = Emitter::Values;

//===--- Square roots -----------------------------------------------------===//

static Value halve(Emitter &E, Value V) { return E.shr(V, E.constant(1)); }

static Value stepTowardRoot(Emitter &E, Value Square, Value Guess) {
  return halve(E, E.add(Guess, E.udiv(Square, Guess)));
}

static Value subtractIf(Emitter &E, Value Condition, Value V) {
  return E.sub(V, E.resize(Condition, getWidth(V)));
}

/// The root of a word in which one of the top two bits is set.
static Value emitRootOfFullWord(Emitter &E, Value Square) {
  // The tangent at 2^63 is within 7%, which three steps bring within 1.
  constexpr int64_t RootOfMiddle = 3037000500;
  Value Root = E.add(E.udiv(Square, E.constant(2 * RootOfMiddle)),
                     E.constant(RootOfMiddle / 2));
  for (unsigned Step = 0; Step < 3; ++Step)
    Root = stepTowardRoot(E, Square, Root);
  return subtractIf(E, E.cmp(Comparison::ult, E.udiv(Square, Root), Root),
                    Root);
}

/// Likewise for two words, by one step of Zimmermann's method: the top word
/// gives the upper half of the root, and a division the lower half or one more.
static Value emitRootOfFullPair(Emitter &E, Value Square) {
  Value Half = E.constant(WordBits / 2);
  Value HalfMask = E.constant(UINT32_MAX);
  Value High = E.resize(E.shr(Square, E.constant(WordBits)), WordBits);
  Value Low = E.resize(Square, WordBits);
  Value Upper = emitRootOfFullWord(E, High);
  // The rest has up to 65 bits, so both it and the divisor are halved.
  Value Rest = E.bitOr(E.shl(E.sub(High, E.mul(Upper, Upper)), E.constant(31)),
                       E.shr(Low, E.constant(33)));
  Value Lower = E.make<arith::MinUIOp>(E.udiv(Rest, Upper), HalfMask);
  Value Unused = E.sub(Rest, E.mul(Lower, Upper));
  Value Left = E.bitOr(E.shl(Unused, E.constant(33)),
                       E.bitAnd(Low, E.constant((int64_t(1) << 33) - 1)));
  Value IsTooLarge =
      E.bitAnd(E.cmp(Comparison::ule, Unused, INT32_MAX),
               E.cmp(Comparison::ult, Left, E.mul(Lower, Lower)));
  return subtractIf(E, IsTooLarge, E.bitOr(E.shl(Upper, Half), Lower));
}

/// The root of one or two words, of which the top one is not 0.
static Value emitShortRoot(Emitter &E, Value Square) {
  unsigned Width = getWidth(Square);
  Value Top = E.resize(E.shr(Square, E.constant(Width - WordBits)), WordBits);
  Value Zeros = LLVM::CountLeadingZerosOp::create(E, Top.getType(), Top,
                                                  /*is_zero_poison=*/true);
  Value Shift = E.bitAnd(Zeros, E.constant(WordBits - 2));
  Value Full = E.shl(Square, Shift);
  return E.shr(Width == WordBits ? emitRootOfFullWord(E, Full)
                                 : emitRootOfFullPair(E, Full),
               halve(E, Shift));
}

/// Newton's method, falling from just above the root of the top two words.
static Value emitLongRoot(Emitter &E, const Number &N) {
  Value Half =
      halve(E, E.sub(emitBitLength(E, N).Bits, E.constant(2 * WordBits - 1)));
  Value Top = E.resize(E.shr(N.Bits, E.add(Half, Half)), 2 * WordBits);
  unsigned Width = getWidth(N.Bits);
  Value Guess = E.shl(
      E.add(E.resize(emitRootOfFullPair(E, Top), Width), E.constant(1, Width)),
      Half);
  return E.loop(
      {E.constant(-1, Width), Guess},
      [&](const Values &X) { return E.cmp(Comparison::ult, X[1], X[0]); },
      [&](const Values &X) -> Values {
        return {X[1], stepTowardRoot(E, N.Bits, X[1])};
      })[0];
}

Number kernel::emitIsqrt(Emitter &E, const Number &N) {
  Interval Roots = evaluate(Opcode::Isqrt, N.Values, N.Values);
  unsigned Width = Roots.getWidth();
  auto ShortOr = [&](unsigned Bits, function_ref<Value()> Longer) {
    return E.choose(
        E.isWithin(N, Interval::ofBits(Bits, /*Signed=*/false)),
        [&] { return E.resize(emitShortRoot(E, E.resize(N, Bits)), Width); },
        Longer);
  };
  auto OfPositive = [&] {
    return ShortOr(WordBits, [&] {
      return ShortOr(2 * WordBits,
                     [&] { return E.resize(emitLongRoot(E, N), Width); });
    });
  };
  return {E.choose(E.compare(N, Greater, E.number(0)), OfPositive,
                   [&] { return E.constant(0, Width); }),
          Roots};
}

//===--- Powers -----------------------------------------------------------===//

/// Squares and multiplies, with no square that the result does not need.
static Value emitPowerLoop(Emitter &E, Value Base, Value Exponent,
                           function_ref<Value(Value, Value)> Multiply) {
  Value First =
      E.select(E.resize(Exponent, 1), Base, E.constant(1, getWidth(Base)));
  return E.loop(
      {First, Base, Exponent},
      [&](const Values &X) { return E.cmp(Comparison::ugt, X[2], 1); },
      [&](const Values &X) -> Values {
        Value Square = Multiply(X[1], X[1]);
        Value Left = halve(E, X[2]);
        return {E.choose(
                    E.resize(Left, 1), [&] { return Multiply(X[0], Square); },
                    [&] { return X[0]; }),
                Square, Left};
      })[0];
}

Value kernel::emitWrappingPower(Emitter &E, Value Base,
                                const Number &Exponent) {
  return emitPowerLoop(E, Base, Exponent.Bits,
                       [&](Value A, Value B) { return E.mul(A, B); });
}

static Value emitPowerFromTable(Emitter &E, const Bound &Base,
                                const Number &Exponent, const Interval &Word,
                                Block *GiveUp) {
  std::string Table;
  int64_t Size = 0;
  for (Bound Power = makeBound(1);
       Word.contains({Power, Power}) && Size <= Exponent.Values.Hi;
       Power *= Base, ++Size)
    appendBytes(Power.trunc(WordBits), Table);
  E.continueIf(E.compare(Exponent, Less, E.number(Size)), GiveUp);
  Value Offset = E.mul(E.resize(Exponent, WordBits), E.constant(WordBits / 8));
  return E.load(E.offset(E.addressOfData(Table), Offset), WordBits);
}

Value kernel::emitWordPower(Emitter &E, const Number &Base,
                            const Number &Exponent, const Interval &Word,
                            Block *GiveUp) {
  if (Base.Values.isConstant() && absolute(Base.Values).Lo > 1)
    return emitPowerFromTable(E, Base.Values.Lo, Exponent, Word, GiveUp);
  E.continueIf(E.isWithin(Base, Word), GiveUp);
  return emitPowerLoop(
      E, E.resize(Base, WordBits), Exponent.Bits, [&](Value A, Value B) {
        Wrapped Product =
            emitWithOverflow(E, Opcode::Mul, {A, Word}, {B, Word}, Word);
        E.continueIf(Product.IsExact, GiveUp);
        return Product.Bits;
      });
}

Number kernel::emitPower(Emitter &E, const Number &Base,
                         const Number &Exponent) {
  Interval Powers = evaluate(Opcode::Pow, Base.Values, Exponent.Values);
  Interval Results = Powers.clamp();
  unsigned Width = Results.getWidth();
  bool Signed = Base.Values.isSigned();
  Interval Word = Interval::ofBits(WordBits, Signed);
  if (Word.contains(Powers) && !Base.Values.isConstant())
    return {emitWrappingPower(E, E.resize(Base, Width), Exponent), Results};

  auto InOneWord = [&](Block *GiveUp) -> Values {
    Value Power = emitWordPower(E, Base, Exponent, Word, GiveUp);
    return {E.resize(Power, Width, Signed)};
  };
  // A wide value times the base is far less code than a wide square. The base
  // is not -1, 0 or 1 here, so overflow ends the loop within ExactBits trips.
  Bound Largest = absolute(Powers).Hi;
  Interval Partial =
      Interval(Signed ? -Largest : makeBound(0), Largest).clamp();
  Interval Next = Powers.isBounded() ? Partial : Partial * Base.Values;
  auto Step = [&](const Values &X) -> Values {
    Value Factor = E.resize(Base, Next.getWidth());
    Value Power = E.mul(E.resize({X[1], Partial}, Next.getWidth()), Factor);
    requireRepresentable(E, {Power, Next});
    return {E.sub(X[0], E.constant(1, getWidth(X[0]))),
            E.resize({Power, Next}, Partial.getWidth())};
  };
  auto OneByOne = [&]() -> Values {
    Value Power = E.loop(
        {Exponent.Bits, E.constant(1, Partial.getWidth())},
        [&](const Values &X) { return E.cmp(Comparison::ne, X[0], 0); },
        Step)[1];
    return {E.resize(Power, Width)};
  };
  return {E.attempt(InOneWord, OneByOne)[0], Results};
}

//===- Arithmetic.cpp - Exact integers and truth values -------------------===//
//
// Constants fold here because the language needs them: `[0] * (N + 1)` has a
// type. An operation that would fail is left to fail at run time.
//
//===----------------------------------------------------------------------===//

#include "ValueBuilder.h"

using namespace sbf;
using namespace sbf::frontend;
using llvm::APInt;
using llvm::APSInt;

/// The width of `!kernel.int`, sign included.
constexpr unsigned ExactBits = 513;

static std::optional<APInt> foldPower(const APInt &Base,
                                      const APInt &Exponent) {
  if (Exponent.ugt(ExactBits))
    return std::nullopt;
  APInt Result(Base.getBitWidth(), 1);
  for (uint64_t Left = Exponent.getZExtValue(); Left; --Left) {
    Result *= Base;
    if (!Result.isSignedIntN(ExactBits))
      return std::nullopt;
  }
  return Result;
}

/// `A` and `B` are wide enough that nothing wraps.
static std::optional<APInt> fold(Arithmetic Operator, const APInt &A,
                                 const APInt &B) {
  auto Divide = [&](APInt::Rounding Mode) -> std::optional<APInt> {
    if (B.isZero())
      return std::nullopt;
    return llvm::APIntOps::RoundingSDiv(A, B, Mode);
  };
  switch (Operator) {
  case Arithmetic::Add:
    return A + B;
  case Arithmetic::Sub:
    return A - B;
  case Arithmetic::Mul:
    return A * B;
  case Arithmetic::FloorDiv:
    return Divide(APInt::Rounding::DOWN);
  case Arithmetic::CeilDiv:
    return Divide(APInt::Rounding::UP);
  case Arithmetic::TruncDiv:
    return Divide(APInt::Rounding::TOWARD_ZERO);
  case Arithmetic::Mod:
    if (std::optional<APInt> Quotient = Divide(APInt::Rounding::DOWN))
      return A - *Quotient * B;
    return std::nullopt;
  case Arithmetic::Pow:
    return foldPower(A, B);
  case Arithmetic::Shl:
    return B.ugt(ExactBits) ? std::nullopt : std::optional(A.shl(B));
  case Arithmetic::Shr:
    return B.isNegative() ? std::nullopt : std::optional(A.ashr(B));
  case Arithmetic::And:
    return A & B;
  case Arithmetic::Or:
    return A | B;
  case Arithmetic::Xor:
    return A ^ B;
  case Arithmetic::Min:
    return llvm::APIntOps::smin(A, B);
  case Arithmetic::Max:
    return llvm::APIntOps::smax(A, B);
  }
  llvm_unreachable("unknown operator");
}

Value ValueBuilder::compute(Arithmetic Operator, const Value &Left,
                            const Value &Right) {
  Value A = toInt(Left), B = toInt(Right);
  Value Result = computeExactly(Operator, A, B);
  if (Operator == Arithmetic::Min || Operator == Arithmetic::Max)
    Result.WasBool = Left.mayBeBool() || Right.mayBeBool();
  if (llvm::is_contained({Arithmetic::And, Arithmetic::Or, Arithmetic::Xor},
                         Operator))
    Result.WasBool = Left.mayBeBool() && Right.mayBeBool();
  return Result;
}

Value ValueBuilder::computeExactly(Arithmetic Operator, const Value &A,
                                   const Value &B) {
  if (A.IsConstant && B.IsConstant) {
    APSInt X = *A.getNumber(), Y = *B.getNumber();
    unsigned Width = X.getBitWidth() + Y.getBitWidth() + ExactBits;
    std::optional<APInt> Result = fold(Operator, X.sext(Width), Y.sext(Width));
    if (Result && Result->isSignedIntN(ExactBits))
      return makeInt(APSInt(*Result, /*isUnsigned=*/false));
  }
  // In the order of the enum.
  static constexpr llvm::StringLiteral Names[] = {
      kernel::AddOp::getOperationName(),
      kernel::SubOp::getOperationName(),
      kernel::MulOp::getOperationName(),
      kernel::FloorDivOp::getOperationName(),
      kernel::ModOp::getOperationName(),
      kernel::CeilDivOp::getOperationName(),
      kernel::TruncDivOp::getOperationName(),
      kernel::PowOp::getOperationName(),
      kernel::ShlOp::getOperationName(),
      kernel::ShrOp::getOperationName(),
      kernel::AndOp::getOperationName(),
      kernel::OrOp::getOperationName(),
      kernel::XorOp::getOperationName(),
      kernel::MinOp::getOperationName(),
      kernel::MaxOp::getOperationName()};
  mlir::Operation *Op = Builder.create(
      locate().Start,
      Builder.getStringAttr(Names[llvm::to_underlying(Operator)]),
      {toIR(A), toIR(B)}, getIRType(*A.Ty));
  return wrap(Type::Int, Op->getResult(0));
}

Value ValueBuilder::compareInts(Predicate Relation, const Value &Left,
                                const Value &Right) {
  Value A = toInt(Left), B = toInt(Right);
  if (!A.IsConstant || !B.IsConstant) {
    mlir::Value X = toIR(A), Y = toIR(B);
    return wrap(Type::Bool, create<kernel::CmpOp>(Relation, X, Y));
  }
  int Order = APSInt::compareValues(*A.getNumber(), *B.getNumber());
  switch (Relation) {
  case Predicate::eq:
    return makeBool(Order == 0);
  case Predicate::ne:
    return makeBool(Order != 0);
  case Predicate::lt:
    return makeBool(Order < 0);
  case Predicate::le:
    return makeBool(Order <= 0);
  case Predicate::gt:
    return makeBool(Order > 0);
  case Predicate::ge:
    return makeBool(Order >= 0);
  }
  llvm_unreachable("unknown predicate");
}

Value ValueBuilder::negate(const Value &Truth) {
  if (auto Known = Truth.getNumber())
    return makeBool(*Known == 0);
  return wrap(Type::Bool,
              create<mlir::arith::XOrIOp>(Truth.IR, toIR(makeBool(true))));
}

Value ValueBuilder::both(const Value &A, const Value &B) {
  if (A.IR && B.IR)
    return wrap(Type::Bool, create<mlir::arith::AndIOp>(A.IR, B.IR));
  return A.IR ? choose(B, A, B) : choose(A, B, A);
}

Value ValueBuilder::either(const Value &A, const Value &B) {
  if (A.IR && B.IR)
    return wrap(Type::Bool, create<mlir::arith::OrIOp>(A.IR, B.IR));
  return A.IR ? choose(B, B, A) : choose(A, A, B);
}

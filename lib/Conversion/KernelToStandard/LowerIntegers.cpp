//===- LowerIntegers.cpp - Lowers the ops that give or compare numbers ----===//

#include "Arithmetic.h"
#include "FunctionLowering.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

/// `Width` bits, of which those that were demanded are right.
Value FunctionLowering::getLowBits(OpOperand &Use, unsigned Width) {
  Interval Values = getRange(Use);
  if (Values.isEmpty() || Values.isConstant())
    return E.constant(Values.Lo, Width);
  // Its definition may hold just the words that tell apart the values here.
  Value Held = get(Use.get());
  if (Values.getWidth() < std::min(Width, getWidth(Held)))
    Held = E.resize(Held, Values.getWidth());
  return E.resize(Held, Width, Values.isSigned());
}

/// An operand that was demanded whole.
Number FunctionLowering::getNumber(OpOperand &Use) {
  Interval Values = getRange(Use).clamp();
  // Code that never runs still has to be well formed, and 1 suits every op.
  if (Values.isEmpty())
    return E.number(1);
  return {getLowBits(Use, Values.getWidth()), Values};
}

/// An op whose low bits follow from the low bits of its operands.
Value FunctionLowering::emitModular(Operation *Op, Opcode Code,
                                    unsigned Width) {
  OpOperand &Lhs = Op->getOpOperands().front();
  OpOperand &Rhs = Op->getOpOperands().back();
  Value A = getLowBits(Lhs, Width);
  Value B = getLowBits(Rhs, Width);

  // Tell LLVM when the words hold the operands and the result exactly.
  auto Flags = arith::IntegerOverflowFlags::none;
  Value Result = Op->getResult(0);
  Interval All =
      Ranges.getRange(Result).join(getRange(Lhs)).join(getRange(Rhs));
  if (Demands.isWhole(Result) && All.isBounded()) {
    if (Interval::ofBits(Width, /*Signed=*/false).contains(All))
      Flags = Flags | arith::IntegerOverflowFlags::nuw;
    if (Interval::ofBits(Width, /*Signed=*/true).contains(All))
      Flags = Flags | arith::IntegerOverflowFlags::nsw;
  }
  switch (Code) {
  case Opcode::Add:
    return E.make<arith::AddIOp>(A, B, Flags);
  case Opcode::Sub:
    return E.make<arith::SubIOp>(A, B, Flags);
  case Opcode::Mul:
  case Opcode::Square:
    return E.make<arith::MulIOp>(A, B, Flags);
  case Opcode::Neg:
    return E.sub(E.constant(0, Width), A);
  case Opcode::Invert:
    return E.invert(A);
  case Opcode::And:
    return E.bitAnd(A, B);
  case Opcode::Or:
    return E.bitOr(A, B);
  case Opcode::Xor:
    return E.bitXor(A, B);
  default:
    llvm_unreachable("not a modular opcode");
  }
}

/// The result modulo 2^Width.
Value FunctionLowering::emitArithmetic(Operation *Op, Opcode Code,
                                       unsigned Width) {
  OpOperand &Lhs = Op->getOpOperands().front();
  OpOperand &Rhs = Op->getOpOperands().back();
  switch (Code) {
  case Opcode::Shl: {
    Value Bits = getLowBits(Lhs, Width);
    return emitShl(E, Bits, getNumber(Rhs));
  }
  case Opcode::Shr: {
    Interval Values = getRange(Lhs);
    unsigned Read = std::min<unsigned>(
        llvm::alignTo(Demands.getShiftedBits(cast<ShrOp>(Op)), WordBits),
        Values.getWidth());
    Value Bits = getLowBits(Lhs, Read);
    return E.resize(emitShr(E, Bits, getNumber(Rhs), Values.isSigned()), Width,
                    Values.isSigned());
  }
  case Opcode::Pow: {
    Number Exponent = getNumber(Rhs);
    if (Demands.isWhole(Op->getResult(0)) && Demands.isWhole(Lhs))
      return E.resize(emitPower(E, getNumber(Lhs), Exponent), Width);
    return emitWrappingPower(E, getLowBits(Lhs, Width), Exponent);
  }
  case Opcode::Abs:
    return E.resize(emitMagnitude(E, getNumber(Lhs)), Width);
  case Opcode::Isqrt:
    return E.resize(emitIsqrt(E, getNumber(Lhs)), Width);
  case Opcode::BitLength:
    return E.resize(emitBitLength(E, getNumber(Lhs)), Width);
  case Opcode::BitCount:
    return E.resize(emitBitCount(E, getNumber(Lhs)), Width);
  case Opcode::Min:
  case Opcode::Max: {
    Number A = getNumber(Lhs);
    Number B = getNumber(Rhs);
    unsigned Wins = Code == Opcode::Min ? Less : Greater;
    unsigned Possible = Ranges.getOperandOrder(Op);
    if (!(Possible & Wins) || !(Possible & reverseOrder(Wins)))
      return E.resize(Possible & Wins ? A : B, Width);
    Value First = E.resize(A, Width);
    Value Second = E.resize(B, Width);
    return E.select(E.compare(A, Wins, B), First, Second);
  }
  case Opcode::FloorDiv:
  case Opcode::CeilDiv:
  case Opcode::TruncDiv:
  case Opcode::Mod: {
    Number A = getNumber(Lhs);
    Number B = getNumber(Rhs);
    return Code == Opcode::Mod ? emitModulo(E, A, B, Width)
                               : emitDivide(E, Code, A, B, Width);
  }
  default:
    return emitModular(Op, Code, Width);
  }
}

/// The whole result, or OverflowError if it is not representable.
Value FunctionLowering::emitCheckedArithmetic(Operation *Op, Opcode Code) {
  OpOperand &Lhs = Op->getOpOperands().front();
  OpOperand &Rhs = Op->getOpOperands().back();
  if (Code == Opcode::Pow)
    return emitArithmetic(Op, Code, MaxWidth);
  Number Result;
  if (Code == Opcode::Shl) {
    Result.Values = Interval::ofBits(MaxWidth, /*Signed=*/true);
    Number Shifted = getNumber(Lhs);
    Wrapped Shift =
        emitWithOverflow(E, Code, Shifted, getNumber(Rhs), Result.Values);
    E.require(Shift.IsExact, BuiltinError::OverflowError);
    Result.Bits = Shift.Bits;
  } else {
    Result.Values =
        evaluate(Code, getRange(Lhs).clamp(), getRange(Rhs).clamp());
    Result.Bits = emitArithmetic(Op, Code, Result.Values.getWidth());
  }
  return E.resize(requireRepresentable(E, Result), MaxWidth);
}

Value FunctionLowering::emitNumber(Operation *Op, unsigned Width) {
  bool MayOverflow = Demands.mayOverflow(Op->getResult(0));
  if (auto Constant = dyn_cast<ConstantOp>(Op)) {
    E.require(E.constant(MayOverflow ? 0 : -1, 1), BuiltinError::OverflowError);
    return E.constant(Constant.getValue(), Width);
  }
  if (auto From = dyn_cast<FromBytesOp>(Op))
    return emitFromBytes(From, Width);
  if (std::optional<Opcode> Code = getOpcode(Op))
    return MayOverflow ? emitCheckedArithmetic(Op, *Code)
                       : emitArithmetic(Op, *Code, Width);
  if (auto Load = dyn_cast<LoadOp>(Op))
    return emitLoad(Load);

  // What remains changes the type of its operand and not its value.
  OpOperand &Input = Op->getOpOperand(0);
  if (isa<BytesLengthOp>(Op))
    return getLength(Input).Bits;
  if (isNumber(Input.get().getType()))
    return getLowBits(Input, Width);
  auto From = dyn_cast<FromMachineOp>(Op);
  return E.resize(get(Input.get()), Width, From && From.getIsSigned());
}

Value FunctionLowering::emitCmp(CmpOp Cmp) {
  const Interval &Truth = Ranges.getRange(Cmp.getResult());
  if (Truth.isEmpty() || Truth.isConstant())
    return E.constant(Truth.Lo, 1);
  auto GetOperand = [&](OpOperand &Use) {
    Interval Values = getRange(Use);
    if (Values.isBounded() || !Use.get().getDefiningOp<ConstantOp>())
      return getNumber(Use);
    return E.number(Values.isSigned() ? Values.Hi : Values.Lo);
  };
  Number A = GetOperand(Cmp.getLhsMutable());
  return E.compare(A, getOrder(Cmp.getPredicate()),
                   GetOperand(Cmp.getRhsMutable()));
}

Value FunctionLowering::emitFits(FitsOp Fits) {
  Interval Allowed = Interval::ofType(Fits.getScalar());
  Interval Tested = getRange(Fits.getInputMutable());
  if (Allowed.contains(Tested))
    return E.constant(-1, 1);
  Operation *Op = Demands.getOverflowingOp(Fits);
  if (!Op)
    return E.isWithin(getNumber(Fits.getInputMutable()), Allowed);
  Interval Machine = getMachineRange(Fits.getScalar());
  Number A = getNumber(Op->getOpOperand(0));
  Wrapped Result = emitWithOverflow(E, *getOpcode(Op), A,
                                    getNumber(Op->getOpOperand(1)), Machine);
  return E.bitAnd(Result.IsExact, E.isWithin({Result.Bits, Machine}, Allowed));
}

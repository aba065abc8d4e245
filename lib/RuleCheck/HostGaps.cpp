//===- HostGaps.cpp - What LLVM's back ends cannot do at every type -------===//

#include "Host.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// At a wide, odd width they ask for a remainder that they cannot compute.
static Value *buildFunnel(IRBuilder<> &Build, IntrinsicInst &Call) {
  Type *T = Call.getType();
  unsigned Bits = T->getScalarSizeInBits();
  if (Bits <= 64 || isPowerOf2_32(Bits))
    return nullptr;
  auto Widen = [&](Value *V) {
    return Build.CreateZExt(V, T->getWithNewBitWidth(2 * Bits));
  };
  Value *High = Build.CreateShl(Widen(Call.getOperand(0)), Bits);
  Value *Both = Build.CreateOr(High, Widen(Call.getOperand(1)));
  Value *Count =
      Widen(Build.CreateURem(Call.getOperand(2), ConstantInt::get(T, Bits)));
  if (Call.getIntrinsicID() == Intrinsic::fshr)
    return Build.CreateTrunc(Build.CreateLShr(Both, Count), T);
  return Build.CreateTrunc(Build.CreateLShr(Build.CreateShl(Both, Count), Bits),
                           T);
}

static Value *buildSaturation(IRBuilder<> &Build, IntrinsicInst &Call) {
  Type *T = Call.getType();
  unsigned Bits = T->getScalarSizeInBits();
  if (Bits <= 128)
    return nullptr;
  bool IsSigned = Call.getIntrinsicID() == Intrinsic::fptosi_sat;
  Value *Float = Call.getOperand(0);
  APFloat Limit = sbf::check::getPowerOfTwo(Float->getType(), Bits - IsSigned);
  APInt Most = APInt::getLowBitsSet(Bits, Bits - IsSigned);
  Value *Result =
      IsSigned ? Build.CreateFPToSI(Float, T) : Build.CreateFPToUI(Float, T);
  auto Unless = [&](CmpInst::Predicate P, const APFloat &Bound,
                    const APInt &To) {
    Value *Holds =
        Build.CreateFCmp(P, Float, ConstantFP::get(Float->getType(), Bound));
    Result = Build.CreateSelect(Holds, ConstantInt::get(T, To), Result);
  };
  Unless(CmpInst::FCMP_OGE, Limit, Most);
  Unless(CmpInst::FCMP_OLE,
         IsSigned ? -Limit : APFloat::getZero(Limit.getSemantics()), ~Most);
  Unless(CmpInst::FCMP_UNO, Limit, APInt(Bits, 0));
  return Result;
}

/// Beyond 128 bits, their exponent wraps where the result should be infinite.
static Value *buildConversion(IRBuilder<> &Build, CastInst &Cast) {
  Type *T = Cast.getType();
  Value *Number = Cast.getOperand(0);
  unsigned Bits = Number->getType()->getScalarSizeInBits();
  unsigned Fitting =
      APFloat::semanticsMaxExponent(T->getScalarType()->getFltSemantics()) + 1;
  if (Bits <= std::max(128U, Fitting))
    return nullptr;
  Value *Infinity = ConstantFP::getInfinity(T), *Magnitude = Number;
  if (isa<SIToFPInst>(Cast)) {
    Value *IsNegative = Build.CreateIsNeg(Number);
    Infinity =
        Build.CreateSelect(IsNegative, Build.CreateFNeg(Infinity), Infinity);
    Magnitude = Build.CreateSelect(IsNegative, Build.CreateNeg(Number), Number);
  }
  Value *Fits = Build.CreateIsNull(Build.CreateLShr(Magnitude, Fitting));
  return Build.CreateSelect(Fits, Build.Insert(Cast.clone()), Infinity);
}

/// The C library takes a number at one width only.
static Value *resizeOperand(IRBuilder<> &Build, IntrinsicInst &Call,
                            unsigned Index, unsigned Bits, bool IsSigned) {
  SmallVector<Value *> Operands(Call.args());
  Value *&Number = Operands[Index];
  Number = Build.CreateIntCast(
      Number, Number->getType()->getWithNewBitWidth(Bits), IsSigned);
  return Build.CreateIntrinsic(Call.getType(), Call.getIntrinsicID(), Operands);
}

static Value *buildHalfParts(IRBuilder<> &Build, IntrinsicInst &Call) {
  Type *Half = Call.getOperand(0)->getType();
  if (!Half->isHalfTy())
    return nullptr;
  Value *Parts = Build.CreateIntrinsic(
      Intrinsic::modf, Build.getFloatTy(),
      Build.CreateFPExt(Call.getOperand(0), Build.getFloatTy()));
  Value *Result = PoisonValue::get(Call.getType());
  for (unsigned I : {0, 1})
    Result = Build.CreateInsertValue(
        Result, Build.CreateFPTrunc(Build.CreateExtractValue(Parts, I), Half),
        I);
  return Result;
}

static Value *buildIntrinsic(IRBuilder<> &Build, IntrinsicInst &Call) {
  auto Round = [&](Intrinsic::ID How) {
    return Build.CreateFPToSI(
        Build.CreateUnaryIntrinsic(How, Call.getOperand(0)), Call.getType());
  };
  switch (Call.getIntrinsicID()) {
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return buildFunnel(Build, Call);
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return buildSaturation(Build, Call);
  case Intrinsic::modf:
    return buildHalfParts(Build, Call);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return Round(Intrinsic::round);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return Round(Intrinsic::rint);
  case Intrinsic::arithmetic_fence:
  case Intrinsic::ssa_copy:
    return Call.getOperand(0);
  case Intrinsic::powi:
  case Intrinsic::ldexp:
    return resizeOperand(Build, Call, 1, 32, /*IsSigned=*/true);
  case Intrinsic::memcpy:
  case Intrinsic::memmove:
  case Intrinsic::memset:
    return resizeOperand(Build, Call, 2, 64, /*IsSigned=*/false);
  default:
    return nullptr;
  }
}

APFloat sbf::check::getPowerOfTwo(Type *Float, unsigned Exponent) {
  return scalbn(APFloat::getOne(Float->getScalarType()->getFltSemantics()),
                Exponent, APFloat::rmNearestTiesToEven);
}

void sbf::check::fillHostGaps(Function &Code) {
  for (Instruction &I : make_early_inc_range(instructions(Code))) {
    IRBuilder<> Build(&I);
    Value *Plain = nullptr;
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      Plain = buildIntrinsic(Build, *Call);
    else if (isa<SIToFPInst, UIToFPInst>(I))
      Plain = buildConversion(Build, cast<CastInst>(I));
    if (Plain) {
      I.replaceAllUsesWith(Plain);
      I.eraseFromParent();
    }
  }
}

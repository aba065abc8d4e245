//===- Guards.cpp - Stops a probe on values that decide nothing -----------===//
//
// Where the matched side is undefined or poison, any replacement is right, so
// such a case is dropped. It is dropped even if the poison is never used.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "PlainIR.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace sbf::check;

namespace {
class Guard : IRBuilder<> {
public:
  explicit Guard(Instruction &I) : IRBuilder(&I), I(I) {}

  void againstFaults();
  void againstWildAccess();
  void againstPoison();

private:
  Value *get(unsigned Index) const { return I.getOperand(Index); }
  void call(StringRef Name, ArrayRef<Value *> Arguments);
  void require(Value *Holds);
  void requireAccess(Value *Address, Value *Size);
  void requireBelow(Value *V, uint64_t Limit);
  void requireNoWrap(bool IsSigned);
  void requireInRange(Value *Float, bool IsSigned);
  void requireFloatFlags();
  void requireOfIntrinsic(IntrinsicInst &Call);

  Instruction &I;
};
} // namespace

void Guard::call(StringRef Name, ArrayRef<Value *> Arguments) {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CreateCall(I.getModule()->getOrInsertFunction(
                 Name, FunctionType::get(getVoidTy(), Types, false)),
             Arguments);
}

void Guard::require(Value *Holds) {
  if (Holds->getType()->isVectorTy())
    Holds = CreateAndReduce(Holds);
  call(RequireName, CreateZExt(Holds, getInt32Ty()));
}

void Guard::requireBelow(Value *V, uint64_t Limit) {
  if (isUIntN(V->getType()->getScalarSizeInBits(), Limit))
    require(CreateICmpULT(V, ConstantInt::get(V->getType(), Limit)));
}

static Constant *getSignedMinimum(Type *T) {
  return ConstantInt::get(T, APInt::getSignMask(T->getScalarSizeInBits()));
}

void Guard::againstFaults() {
  if (I.isIntDivRem())
    require(CreateIsNotNull(get(1)));
  if (is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode()))
    require(CreateOr(CreateICmpNE(get(0), getSignedMinimum(I.getType())),
                     CreateIsNotNull(CreateNot(get(1)))));
  // Every guard is counted, so one in each block ends an endless loop.
  if (I.isTerminator())
    require(getInt1(!isa<UnreachableInst>(I)));
  if (auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && is_contained(
                  {Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
                  Call->getIntrinsicID()))
    call(TrapName, {});
}

//===--- Memory -----------------------------------------------------------===//

void Guard::requireAccess(Value *Address, Value *Size) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects);
  if (getFieldOffset(Address) || all_of(Objects, IsaPred<AllocaInst>))
    return;
  requireBelow(Size, UINT32_MAX);
  call(AccessName, {Address, CreateZExtOrTrunc(Size, getInt64Ty())});
}

void Guard::againstWildAccess() {
  auto GetSize = [&](Type *T) {
    return getInt64(I.getDataLayout().getTypeStoreSize(T));
  };
  if (Value *Address = getLoadStorePointerOperand(&I))
    return requireAccess(Address, GetSize(getLoadStoreType(&I)));
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->getCalledFunction()->isDeclaration())
    return;
  if (Call->getIntrinsicID() == Intrinsic::masked_load)
    return requireAccess(get(0), GetSize(I.getType()));
  if (Call->getIntrinsicID() == Intrinsic::masked_store)
    return requireAccess(get(1), GetSize(get(0)->getType()));
  // The only other functions of the host compare memory.
  if (Call->getIntrinsicID() && !isa<MemIntrinsic>(Call))
    return;
  for (Value *Address : Call->args())
    if (Address->getType()->isPointerTy())
      requireAccess(Address, get(2));
  if (isa<MemCpyInst>(Call)) {
    Value *Distance = CreateBinaryIntrinsic(
        Intrinsic::abs, CreatePtrDiff(getInt8Ty(), get(0), get(1)), getFalse());
    require(CreateOr(
        CreateIsNull(Distance),
        CreateICmpUGE(Distance, CreateZExtOrTrunc(get(2), getInt64Ty()))));
  }
}

//===--- Poison -----------------------------------------------------------===//

void Guard::requireNoWrap(bool IsSigned) {
  if (isa<TruncInst>(I))
    return require(
        CreateICmpEQ(get(0), CreateIntCast(CreateTrunc(get(0), I.getType()),
                                           get(0)->getType(), IsSigned)));
  auto Opcode = cast<BinaryOperator>(I).getOpcode();
  auto Widen = [&](Value *V) {
    return CreateIntCast(
        V,
        I.getType()->getWithNewBitWidth(2 * I.getType()->getScalarSizeInBits()),
        IsSigned);
  };
  require(CreateICmpEQ(Widen(CreateBinOp(Opcode, get(0), get(1))),
                       CreateBinOp(Opcode, Widen(get(0)), Widen(get(1)))));
}

/// Whether the whole part of `Float` fits the result of the instruction.
void Guard::requireInRange(Value *Float, bool IsSigned) {
  Type *T = Float->getType();
  APFloat Limit =
      getPowerOfTwo(T, I.getType()->getScalarSizeInBits() - IsSigned);
  Value *Whole = CreateUnaryIntrinsic(Intrinsic::trunc, Float);
  require(CreateFCmpOLT(Whole, ConstantFP::get(T, Limit)));
  if (!IsSigned)
    require(CreateFCmpOGE(Whole, ConstantFP::getZero(T)));
  else
    require(
        CreateFCmp(Limit.isInfinity() ? CmpInst::FCMP_OGT : CmpInst::FCMP_OGE,
                   Whole, ConstantFP::get(T, -Limit)));
}

void Guard::requireFloatFlags() {
  FPClassTest Excluded =
      (I.hasNoNaNs() ? fcNan : fcNone) | (I.hasNoInfs() ? fcInf : fcNone);
  if (Excluded == fcNone || isa<PHINode>(I))
    return;
  SmallVector<Value *> Values(I.operand_values());
  Values.push_back(&I);
  I.copyFastMathFlags(FastMathFlags());
  SetInsertPoint(I.getNextNode());
  for (Value *V : Values)
    if (V->getType()->isFPOrFPVectorTy())
      require(CreateNot(createIsFPClass(V, Excluded)));
}

void Guard::requireOfIntrinsic(IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    if (cast<Constant>(get(1))->isOneValue())
      require(CreateIsNotNull(get(0)));
    break;
  case Intrinsic::abs:
    if (cast<Constant>(get(1))->isOneValue())
      require(CreateICmpNE(get(0), getSignedMinimum(I.getType())));
    break;
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat:
    return requireBelow(get(1), I.getType()->getScalarSizeInBits());
  case Intrinsic::powi:
  case Intrinsic::ldexp:
    // The host takes the exponent as an `int`.
    return require(CreateICmpEQ(
        get(1), CreateSExtOrTrunc(
                    CreateSExtOrTrunc(
                        get(1), get(1)->getType()->getWithNewBitWidth(32)),
                    get(1)->getType())));
  case Intrinsic::assume:
    return require(get(0));
  case Intrinsic::lround:
  case Intrinsic::llround:
    return requireInRange(CreateUnaryIntrinsic(Intrinsic::round, get(0)), true);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return requireInRange(CreateUnaryIntrinsic(Intrinsic::rint, get(0)), true);
  default:
    break;
  }
}

void Guard::againstPoison() {
  if (I.isShift())
    requireBelow(get(1), I.getType()->getScalarSizeInBits());
  if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    if (I.hasNoSignedWrap())
      requireNoWrap(/*IsSigned=*/true);
    if (I.hasNoUnsignedWrap())
      requireNoWrap(/*IsSigned=*/false);
  }
  if (isa<PossiblyExactOperator>(I) && I.isExact()) {
    Value *Rounded =
        CreateBinOp(cast<BinaryOperator>(I).getOpcode(), get(0), get(1));
    require(CreateICmpEQ(get(0), I.isShift() ? CreateShl(Rounded, get(1))
                                             : CreateMul(Rounded, get(1))));
  }
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint())
    require(CreateIsNull(CreateAnd(get(0), get(1))));
  if (isa<PossiblyNonNegInst>(I) && I.hasNonNeg())
    require(CreateIsNotNeg(get(0)));
  if (isa<FPToSIInst, FPToUIInst>(I))
    requireInRange(get(0), isa<FPToSIInst>(I));
  if (isa<ExtractElementInst, InsertElementInst>(I))
    requireBelow(get(I.getNumOperands() - 1),
                 cast<FixedVectorType>(get(0)->getType())->getNumElements());
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    requireOfIntrinsic(*Call);
  if (isa<FPMathOperator>(I))
    requireFloatFlags();
}

void sbf::check::addGuards(Function &Code, bool IsProbe) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(Code)))) {
    Guard Before(*I);
    Before.againstFaults();
    if (IsProbe) {
      Before.againstWildAccess();
      Before.againstPoison();
    }
  }
}

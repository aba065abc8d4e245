//===- SBFTargetTransformInfo.cpp - Costs in compute units ----------------===//

#include "SBFTargetTransformInfo.h"

using namespace llvm;

// Rough lengths of what the rules expand these operations to.
static constexpr unsigned SoftFloatCost = 30;
static constexpr unsigned SignedDivisionCost = 6;
static constexpr unsigned WideDivisionCost = 30;
static constexpr unsigned WideProductCost = 5;

unsigned SBFTTIImpl::countWords(Type *Ty) const {
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return Vector->getNumElements() * countWords(Vector->getElementType());
  if (!Ty->isSized())
    return 1;
  return divideCeil(DL.getTypeSizeInBits(Ty).getKnownMinValue(), 64);
}

InstructionCost SBFTTIImpl::getArithmeticInstrCost(
    unsigned Opcode, Type *Ty, TTI::TargetCostKind, TTI::OperandValueInfo,
    TTI::OperandValueInfo, ArrayRef<const Value *>, const Instruction *) const {
  InstructionCost Words = countWords(Ty);
  if (Ty->isFPOrFPVectorTy())
    return Opcode == Instruction::FNeg ? Words : Words * SoftFloatCost;

  if (Ty->getScalarSizeInBits() <= 64) {
    bool IsSigned = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
    return IsSigned && !STI->hasPQR() ? Words * SignedDivisionCost : Words;
  }
  if (Instruction::isBitwiseLogicOp(Opcode))
    return Words;
  if (Instruction::isIntDivRem(Opcode))
    return Words * WideDivisionCost;
  return Opcode == Instruction::Mul ? Words * Words * WideProductCost
                                    : Words * 2;
}

InstructionCost SBFTTIImpl::getCmpSelInstrCost(
    unsigned Opcode, Type *Ty, Type *, CmpInst::Predicate, TTI::TargetCostKind,
    TTI::OperandValueInfo, TTI::OperandValueInfo, const Instruction *I) const {
  InstructionCost Words = countWords(Ty);
  if (Opcode == Instruction::FCmp)
    return Words * SoftFloatCost / 3;
  // A jump and a move.
  if (Opcode == Instruction::Select)
    return Words + 1;
  // A branch or a select has already paid for the jump that compares. As a
  // value, the comparison takes a move, a jump and perhaps another move.
  bool OnlySteers = I && all_of(I->users(), IsaPred<BranchInst, SelectInst>);
  return OnlySteers ? Words - 1 : Words + 1;
}

InstructionCost SBFTTIImpl::getCastInstrCost(unsigned Opcode, Type *To,
                                             Type *From,
                                             TTI::CastContextHint Hint,
                                             TTI::TargetCostKind,
                                             const Instruction *) const {
  switch (Opcode) {
  case Instruction::Trunc:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::BitCast:
    return TTI::TCC_Free;
  case Instruction::ZExt:
    // Loads zero-extend.
    return Hint == TTI::CastContextHint::Normal ? 0 : 1;
  case Instruction::SExt:
    return countWords(To) + (From->getScalarSizeInBits() < 32);
  default:
    return countWords(To) * SoftFloatCost;
  }
}

InstructionCost SBFTTIImpl::getMemoryOpCost(unsigned, Type *Ty, Align, unsigned,
                                            TTI::TargetCostKind,
                                            TTI::OperandValueInfo,
                                            const Instruction *) const {
  return countWords(Ty);
}

// Unrolling saves an increment and a jump in each round, and the move of each
// variable that only takes over the value of another. That matters only where
// the body is short and calls nothing.
void SBFTTIImpl::getUnrollingPreferences(Loop *L, ScalarEvolution &,
                                         TTI::UnrollingPreferences &Preferences,
                                         OptimizationRemarkEmitter *) const {
  unsigned Moves = 0;
  for (const PHINode &Phi : L->getHeader()->phis())
    Moves += any_of(Phi.incoming_values(), [&](const Value *Incoming) {
      return isa<PHINode>(Incoming) &&
             cast<PHINode>(Incoming)->getParent() == L->getHeader();
    });
  Preferences.Partial = none_of(L->blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return isa<CallInst>(I) && !isa<IntrinsicInst>(I);
    });
  });
  Preferences.PartialThreshold = 48 + 12 * Moves;
  Preferences.MaxCount = 8;
  Preferences.Threshold = 150;
  Preferences.OptSizeThreshold = 0;
  Preferences.PartialOptSizeThreshold = 0;
  if (L->getHeader()->getParent()->hasFnAttribute(Attribute::Cold))
    Preferences.Threshold = Preferences.PartialThreshold = 0;
}

bool SBFTTIImpl::isLSRCostLess(const TTI::LSRCost &A,
                               const TTI::LSRCost &B) const {
  auto Rank = [](const TTI::LSRCost &Cost) {
    return std::make_tuple(Cost.Insns + Cost.NumIVMuls, Cost.NumRegs,
                           Cost.AddRecCost, Cost.NumBaseAdds, Cost.ScaleCost,
                           Cost.ImmCost, Cost.SetupCost);
  };
  return Rank(A) < Rank(B);
}

//===- SBFTargetTransformInfo.h - Costs in compute units ------------------===//
//
// Every instruction costs 1, whatever it does, and nothing else costs anything.
// So all cost kinds agree: an operation costs the instructions it becomes.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFTARGETTRANSFORMINFO_H
#define SBF_LIB_TARGET_SBF_SBFTARGETTRANSFORMINFO_H

#include "SBFTargetMachine.h"
#include "llvm/CodeGen/BasicTTIImpl.h"

namespace llvm {

class SBFTTIImpl final : public BasicTTIImplBase<SBFTTIImpl> {
  using BaseT = BasicTTIImplBase<SBFTTIImpl>;
  using TTI = TargetTransformInfo;
  friend BaseT;

public:
  SBFTTIImpl(const SBFTargetMachine &TM, const Function &F)
      : BaseT(&TM, F.getDataLayout()), STI(TM.getSubtargetImpl(F)) {}

  InstructionCost
  getArithmeticInstrCost(unsigned Opcode, Type *Ty, TTI::TargetCostKind,
                         TTI::OperandValueInfo = {}, TTI::OperandValueInfo = {},
                         ArrayRef<const Value *> = {},
                         const Instruction * = nullptr) const override;
  InstructionCost
  getCmpSelInstrCost(unsigned Opcode, Type *Ty, Type *, CmpInst::Predicate,
                     TTI::TargetCostKind, TTI::OperandValueInfo = {},
                     TTI::OperandValueInfo = {},
                     const Instruction *I = nullptr) const override;
  InstructionCost
  getCastInstrCost(unsigned Opcode, Type *To, Type *From,
                   TTI::CastContextHint Hint, TTI::TargetCostKind,
                   const Instruction * = nullptr) const override;
  InstructionCost getMemoryOpCost(unsigned, Type *Ty, Align, unsigned,
                                  TTI::TargetCostKind,
                                  TTI::OperandValueInfo = {},
                                  const Instruction * = nullptr) const override;
  InstructionCost getCFInstrCost(unsigned Opcode, TTI::TargetCostKind,
                                 const Instruction * = nullptr) const override {
    return Opcode == Instruction::PHI ? TTI::TCC_Free : TTI::TCC_Basic;
  }

  void getUnrollingPreferences(Loop *L, ScalarEvolution &,
                               TTI::UnrollingPreferences &Preferences,
                               OptimizationRemarkEmitter *) const override;
  bool isLSRCostLess(const TTI::LSRCost &A,
                     const TTI::LSRCost &B) const override;
  bool isNumRegsMajorCostOfLSR() const override { return false; }
  /// A jump compares by itself.
  bool canMacroFuseCmp() const override { return true; }

  /// Nothing is mispredicted, so no branch with known odds becomes a select.
  BranchProbability getPredictableBranchThreshold() const override {
    return BranchProbability(1, 2);
  }
  bool shouldBuildLookupTables() const override { return true; }
  bool shouldBuildRelLookupTables() const override { return false; }
  bool supportsTailCalls() const override { return false; }
  bool isSingleThreaded() const override { return true; }
  bool areInlineCompatible(const Function *, const Function *) const override {
    return true;
  }

  unsigned getNumberOfRegisters(unsigned ClassID) const override {
    bool IsVector = ClassID == 1;
    return IsVector ? 0 : SBF::GPRRegClass.getNumRegs();
  }
  TypeSize getRegisterBitWidth(TTI::RegisterKind Kind) const override {
    return TypeSize::getFixed(Kind == TTI::RGK_Scalar ? 64 : 0);
  }

private:
  const SBFSubtarget *getST() const { return STI; }
  const SBFTargetLowering *getTLI() const { return STI->getTargetLowering(); }
  /// How many registers hold a value of this type.
  unsigned countWords(Type *Ty) const;

  const SBFSubtarget *STI;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFTARGETTRANSFORMINFO_H

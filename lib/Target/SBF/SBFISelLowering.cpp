//===- SBFISelLowering.cpp - What generic code asks about operations ------===//

#include "SBFISelLowering.h"
#include "SBFSubtarget.h"

using namespace llvm;

SBFTargetLowering::SBFTargetLowering(const TargetMachine &TM,
                                     const SBFSubtarget &STI)
    : TargetLowering(TM, STI) {
  addRegisterClass(MVT::i64, &SBF::GPRRegClass);
  computeRegisterProperties(STI.getRegisterInfo());
  setBooleanContents(ZeroOrOneBooleanContent);
  setMinFunctionAlignment(Align(SBF::SlotSize));
  setPrefFunctionAlignment(Align(SBF::SlotSize));
  // SBFExpandConditions has already split the conditions worth splitting.
  setJumpIsExpensive();
}

bool SBFTargetLowering::isLegalAddressingMode(const DataLayout &,
                                              const AddrMode &Mode, Type *,
                                              unsigned, Instruction *) const {
  bool HasOneRegister =
      Mode.Scale == 0 || (Mode.Scale == 1 && !Mode.HasBaseReg);
  return HasOneRegister && !Mode.BaseGV && !Mode.ScalableOffset &&
         isInt<16>(Mode.BaseOffs);
}

bool SBFTargetLowering::allowsMisalignedMemoryAccesses(EVT, unsigned, Align,
                                                       MachineMemOperand::Flags,
                                                       unsigned *Fast) const {
  if (Fast)
    *Fast = 1;
  return true;
}

bool SBFTargetLowering::isTruncateFree(Type *From, Type *To) const {
  return From->isIntegerTy() && To->isIntegerTy() &&
         From->getIntegerBitWidth() > To->getIntegerBitWidth();
}

std::pair<unsigned, const TargetRegisterClass *>
SBFTargetLowering::getRegForInlineAsmConstraint(const TargetRegisterInfo *TRI,
                                                StringRef Constraint,
                                                MVT VT) const {
  if (Constraint == "r")
    return {0, &SBF::GPRRegClass};
  return TargetLowering::getRegForInlineAsmConstraint(TRI, Constraint, VT);
}

//===- SBFISelLowering.h - What generic code asks about operations --------===//
//
// There is no SelectionDAG here. GlobalISel, the cost model and the IR passes
// of the code generator consult this class all the same.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFISELLOWERING_H
#define SBF_LIB_TARGET_SBF_SBFISELLOWERING_H

#include "llvm/CodeGen/TargetLowering.h"

namespace llvm {

class SBFSubtarget;

class SBFTargetLowering : public TargetLowering {
public:
  SBFTargetLowering(const TargetMachine &TM, const SBFSubtarget &STI);

  bool isLegalAddressingMode(const DataLayout &, const AddrMode &Mode, Type *,
                             unsigned, Instruction *) const override;
  bool allowsMisalignedMemoryAccesses(EVT, unsigned, Align,
                                      MachineMemOperand::Flags,
                                      unsigned *Fast) const override;
  bool isTruncateFree(Type *From, Type *To) const override;
  std::pair<unsigned, const TargetRegisterClass *>
  getRegForInlineAsmConstraint(const TargetRegisterInfo *TRI,
                               StringRef Constraint, MVT VT) const override;

  /// The machine has no indirect jump.
  bool areJTsAllowed(const Function *) const override { return false; }
  bool isIntDivCheap(EVT, AttributeList) const override { return true; }
  bool isLegalAddImmediate(int64_t Imm) const override {
    return isInt<32>(Imm);
  }
  bool isLegalICmpImmediate(int64_t Imm) const override {
    return isInt<32>(Imm);
  }
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFISELLOWERING_H

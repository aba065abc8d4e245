//===- SBFRegisterInfo.h - Reserved registers and frame addressing --------===//

#ifndef SBF_LIB_TARGET_SBF_SBFREGISTERINFO_H
#define SBF_LIB_TARGET_SBF_SBFREGISTERINFO_H

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"

#define GET_REGINFO_HEADER
#include "SBFGenRegisterInfo.inc"

namespace llvm {

struct SBFRegisterInfo : SBFGenRegisterInfo {
  SBFRegisterInfo() : SBFGenRegisterInfo(SBF::NoRegister) {}

  const MCPhysReg *getCalleeSavedRegs(const MachineFunction *) const override;
  const uint32_t *getCallPreservedMask(const MachineFunction &,
                                       CallingConv::ID) const override;
  const uint32_t *getSyscallPreservedMask() const;
  BitVector getReservedRegs(const MachineFunction &MF) const override;
  Register getFrameRegister(const MachineFunction &MF) const override;
  bool eliminateFrameIndex(MachineBasicBlock::iterator MI, int SPAdj,
                           unsigned FIOperandNum,
                           RegScavenger *RS) const override;

  const TargetRegisterClass *getPointerRegClass(unsigned) const override {
    return &SBF::GPRRegClass;
  }
  bool requiresRegisterScavenging(const MachineFunction &) const override {
    return true;
  }
  bool requiresFrameIndexScavenging(const MachineFunction &) const override {
    return true;
  }
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFREGISTERINFO_H

//===- SBFFrameLowering.h - The layout of a stack frame -------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFFRAMELOWERING_H
#define SBF_LIB_TARGET_SBF_SBFFRAMELOWERING_H

#include "Platform/VM.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"

namespace llvm {

class SBFSubtarget;

struct SBFMachineFunctionInfo : MachineFunctionInfo {
  /// The most bytes of arguments that any call passes in memory.
  uint64_t OutgoingBytes = 0;
  /// The object that holds them, on a stack with gaps.
  std::optional<int> OutgoingObject;
  /// The address that `va_start` stores.
  Register VariadicArguments;
};

class SBFFrameLowering : public TargetFrameLowering {
public:
  explicit SBFFrameLowering(const SBFSubtarget &STI)
      : TargetFrameLowering(StackGrowsDown, Align(8), 0, Align(8)), STI(STI) {}

  void emitPrologue(MachineFunction &MF, MachineBasicBlock &MBB) const override;
  /// `exit` restores r10.
  void emitEpilogue(MachineFunction &, MachineBasicBlock &) const override {}
  StackOffset getFrameIndexReference(const MachineFunction &MF, int FI,
                                     Register &FrameReg) const override;
  void processFunctionBeforeFrameFinalized(MachineFunction &MF,
                                           RegScavenger *RS) const override;
  void orderFrameObjects(const MachineFunction &MF,
                         SmallVectorImpl<int> &Objects) const override;
  bool allocateScavengingFrameIndexesNearIncomingSP(
      const MachineFunction &) const override;

private:
  bool hasFPImpl(const MachineFunction &) const override { return false; }

  const SBFSubtarget &STI;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFFRAMELOWERING_H

//===- SBFSubtarget.h - One SBPF version ----------------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFSUBTARGET_H
#define SBF_LIB_TARGET_SBF_SBFSUBTARGET_H

#include "GISel/SBFCallLowering.h"
#include "GISel/SBFLegalizerInfo.h"
#include "GISel/SBFRegisterBankInfo.h"
#include "SBFFrameLowering.h"
#include "SBFISelLowering.h"
#include "SBFInstrInfo.h"
#include "llvm/CodeGen/GlobalISel/InlineAsmLowering.h"
#include "llvm/CodeGen/GlobalISel/InstructionSelector.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

#define GET_SUBTARGETINFO_HEADER
#include "SBFGenSubtargetInfo.inc"

namespace llvm {

class SBFSubtarget : public SBFGenSubtargetInfo {
#define GET_SUBTARGETINFO_MACRO(Member, Default, Getter) bool Member = Default;
#include "SBFGenSubtargetInfo.inc"

public:
  explicit SBFSubtarget(const TargetMachine &TM);

#define GET_SUBTARGETINFO_MACRO(Member, Default, Getter)                       \
  bool Getter() const { return Member; }
#include "SBFGenSubtargetInfo.inc"

  const SBFInstrInfo *getInstrInfo() const override { return &InstrInfo; }
  const SBFRegisterInfo *getRegisterInfo() const override {
    return &InstrInfo.getRegisterInfo();
  }
  const SBFFrameLowering *getFrameLowering() const override { return &Frames; }
  const SBFTargetLowering *getTargetLowering() const override {
    return &Lowering;
  }
  const SBFCallLowering *getCallLowering() const override { return &Calls; }
  const InlineAsmLowering *getInlineAsmLowering() const override {
    return &InlineAsm;
  }
  const LegalizerInfo *getLegalizerInfo() const override { return &Legalizer; }
  const RegisterBankInfo *getRegBankInfo() const override { return &Banks; }
  InstructionSelector *getInstructionSelector() const override {
    return Selector.get();
  }

  bool enableJoinGlobalCopies() const override { return true; }

private:
  // Generated.
  void ParseSubtargetFeatures(StringRef CPU, StringRef TuneCPU, StringRef FS);
  const SBFSubtarget &withFeatures();

  SBFInstrInfo InstrInfo;
  SBFFrameLowering Frames;
  SBFTargetLowering Lowering;
  SBFCallLowering Calls;
  InlineAsmLowering InlineAsm;
  SBFLegalizerInfo Legalizer;
  SBFRegisterBankInfo Banks;
  std::unique_ptr<InstructionSelector> Selector;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFSUBTARGET_H

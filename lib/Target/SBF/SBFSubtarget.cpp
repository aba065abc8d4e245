//===- SBFSubtarget.cpp - One SBPF version --------------------------------===//

#include "SBFSubtarget.h"
#include "SBFPasses.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

#define DEBUG_TYPE "sbf-subtarget"
#define GET_SUBTARGETINFO_TARGET_DESC
#define GET_SUBTARGETINFO_CTOR
#include "SBFGenSubtargetInfo.inc"

const SBFSubtarget &SBFSubtarget::withFeatures() {
  ParseSubtargetFeatures(getCPU(), getCPU(), "");
  return *this;
}

SBFSubtarget::SBFSubtarget(const TargetMachine &TM)
    : SBFGenSubtargetInfo(TM.getTargetTriple(), TM.getTargetCPU(),
                          TM.getTargetCPU(), ""),
      InstrInfo(withFeatures()), Frames(*this), Lowering(TM, *this),
      Calls(&Lowering), InlineAsm(&Lowering), Legalizer(*this),
      Selector(createSBFInstructionSelector(*this)) {}

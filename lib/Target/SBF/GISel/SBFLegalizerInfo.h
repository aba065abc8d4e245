//===- SBFLegalizerInfo.h - Which generic operations are legal ------------===//

#ifndef SBF_LIB_TARGET_SBF_GISEL_SBFLEGALIZERINFO_H
#define SBF_LIB_TARGET_SBF_GISEL_SBFLEGALIZERINFO_H

#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"

namespace llvm {

class SBFSubtarget;

class SBFLegalizerInfo : public LegalizerInfo {
public:
  explicit SBFLegalizerInfo(const SBFSubtarget &STI);

  bool legalizeCustom(LegalizerHelper &Helper, MachineInstr &MI,
                      LostDebugLocObserver &) const override;
  unsigned getExtOpcodeForWideningConstant(LLT Ty) const override;

private:
  const SBFSubtarget &STI;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_GISEL_SBFLEGALIZERINFO_H

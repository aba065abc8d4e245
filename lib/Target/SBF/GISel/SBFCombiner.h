//===- SBFCombiner.h - What the two combiners share -----------------------===//

#ifndef SBF_LIB_TARGET_SBF_GISEL_SBFCOMBINER_H
#define SBF_LIB_TARGET_SBF_GISEL_SBFCOMBINER_H

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerHelper.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutorImpl.h"
#include "llvm/CodeGen/GlobalISel/GISelValueTracking.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"

namespace llvm {

/// Holds the members that generated rules refer to.
template <typename Config, bool IsPreLegalize>
class SBFCombinerRules : public Combiner {
public:
  SBFCombinerRules(MachineFunction &MF, CombinerInfo &Info,
                   GISelValueTracking &Tracking)
      : Combiner(MF, Info, nullptr, &Tracking),
        STI(MF.getSubtarget<SBFSubtarget>()),
        Helper(Observer, B, IsPreLegalize, VT, nullptr,
               STI.getLegalizerInfo()) {}

  static const char *getName() { return "sbf-combiner"; }

protected:
  const SBFSubtarget &STI;
  const CombinerHelper Helper;
  const Config RuleConfig = {};
};

template <typename Rules>
struct SBFCombinerPass : MachineFunctionPass {
  static inline char ID = 0;
  SBFCombinerPass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    CombinerInfo Info(/*AllowIllegalOps=*/true, /*ShouldLegalizeIllegal=*/false,
                      nullptr, /*OptEnabled=*/true, F.hasOptSize(),
                      F.hasMinSize());
    Info.MaxIterations = 1;
    Info.ObserverLvl = CombinerInfo::ObserverLevel::SinglePass;
    GISelValueTracking Tracking(MF);
    return Rules(MF, Info, Tracking).combineMachineInstrs();
  }
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_GISEL_SBFCOMBINER_H

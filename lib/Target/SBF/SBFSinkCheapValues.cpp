//===- SBFSinkCheapValues.cpp - Computes cheap values where they are used -===//
//
// A constant, or an offset from a pointer that is kept anyway, costs no more to
// compute late than a spilled copy costs to reload. LLVM sinks a value only
// into code that runs less often.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;

namespace {

class SBFSinkCheapValues : public MachineFunctionPass {
public:
  static inline char ID = 0;
  SBFSinkCheapValues() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    Usage.addRequired<MachineDominatorTreeWrapperPass>();
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  void sink(MachineInstr &MI) const;

  MachineRegisterInfo *MRI = nullptr;
  const MachineBlockFrequencyInfo *Frequencies = nullptr;
  MachineDominatorTree *Dominators = nullptr;
};

} // namespace

/// A phi's move may as well be the move of the constant.
static void repeatConstants(MachineInstr &Phi, MachineRegisterInfo &MRI) {
  for (MachineOperand &Use : Phi.all_uses()) {
    MachineInstr &Def = *MRI.getVRegDef(Use.getReg());
    MachineBasicBlock &From = *SBF::getPlaceOfUse(Use);
    if (!Def.isMoveImmediate() || Def.getParent() == &From)
      continue;
    MachineInstr *Copy = From.getParent()->CloneMachineInstr(&Def);
    Copy->getOperand(0).setReg(MRI.cloneVirtualRegister(Use.getReg()));
    Copy->setDebugLoc({});
    From.insert(From.getFirstTerminator(), Copy);
    Use.setReg(Copy->getOperand(0).getReg());
  }
}

void SBFSinkCheapValues::sink(MachineInstr &MI) const {
  Register Result = MI.getOperand(0).getReg();
  MachineBasicBlock *Target = nullptr;
  for (MachineOperand &Use : MRI->use_nodbg_operands(Result)) {
    MachineBasicBlock *Place = SBF::getPlaceOfUse(Use);
    if (!Dominators->isReachableFromEntry(Place))
      return;
    Target =
        Target ? Dominators->findNearestCommonDominator(Target, Place) : Place;
  }
  // Never into a loop.
  while (Target && Frequencies->getBlockFreq(Target) >
                       Frequencies->getBlockFreq(MI.getParent()))
    Target = Dominators->getNode(Target)->getIDom()->getBlock();
  if (!Target || Target == MI.getParent())
    return;
  MRI->markUsesInDebugValueAsUndef(Result);
  Target->splice(Target->getFirstNonPHI(), MI.getParent(), MI);
}

bool SBFSinkCheapValues::runOnMachineFunction(MachineFunction &MF) {
  MRI = &MF.getRegInfo();
  Frequencies = &getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI();
  Dominators = &getAnalysis<MachineDominatorTreeWrapperPass>().getDomTree();
  SmallVector<MachineInstr *> Cheap;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &Phi : Block.phis())
      repeatConstants(Phi, *MRI);
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (SBF::isCheapToDelay(MI))
        Cheap.push_back(&MI);
  for (MachineInstr *MI : reverse(Cheap))
    sink(*MI);
  return true;
}

SBF_DEFINE_PASS(SBFSinkCheapValues, "sbf-sink-cheap-values",
                "SBF sinking of cheap values")

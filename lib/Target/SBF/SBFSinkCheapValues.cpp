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
  bool spread(MachineInstr &MI) const;
  void sink(MachineInstr &MI) const;

  MachineRegisterInfo *MRI = nullptr;
  const MachineBlockFrequencyInfo *Frequencies = nullptr;
  MachineDominatorTree *Dominators = nullptr;
};

} // namespace

static Register repeat(const MachineInstr &MI, MachineBasicBlock &Block,
                       MachineBasicBlock::iterator Before) {
  MachineFunction &MF = *Block.getParent();
  MachineInstr *Copy = MF.CloneMachineInstr(&MI);
  Copy->getOperand(0).setReg(
      MF.getRegInfo().cloneVirtualRegister(MI.getOperand(0).getReg()));
  Copy->setDebugLoc({});
  Block.insert(Before, Copy);
  return Copy->getOperand(0).getReg();
}

/// A phi's move may as well be the move of the constant.
static void repeatConstants(MachineInstr &Phi, MachineRegisterInfo &MRI) {
  for (MachineOperand &Use : Phi.all_uses()) {
    MachineInstr &Def = *MRI.getVRegDef(Use.getReg());
    MachineBasicBlock &From = *SBF::getPlaceOfUse(Use);
    if (!Def.isMoveImmediate() || Def.getParent() == &From)
      continue;
    Use.setReg(repeat(Def, From, From.getFirstTerminator()));
  }
}

/// Repeats `MI` in each block that needs it, if those are few and seldom run.
bool SBFSinkCheapValues::spread(MachineInstr &MI) const {
  constexpr unsigned MaxCopies = 16;
  Register Result = MI.getOperand(0).getReg();
  SmallMapVector<MachineBasicBlock *, Register, MaxCopies> Copies;
  BlockFrequency Total;
  for (MachineOperand &Use : MRI->use_nodbg_operands(Result)) {
    MachineBasicBlock *Place = SBF::getPlaceOfUse(Use);
    if (Copies.insert({Place, Register()}).second)
      Total += Frequencies->getBlockFreq(Place);
    if (Copies.size() > MaxCopies)
      return false;
  }
  if (Copies.size() < 2 || MI.getMF()->getFunction().hasOptSize() ||
      Total >=
          Frequencies->getBlockFreq(MI.getParent()) * BranchProbability(2, 3))
    return false;

  for (auto &[Place, Reg] : Copies)
    Reg = repeat(MI, *Place, Place->getFirstNonPHI());
  for (MachineOperand &Use :
       make_early_inc_range(MRI->use_nodbg_operands(Result)))
    Use.setReg(Copies[SBF::getPlaceOfUse(Use)]);
  return true;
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
      if (SBF::isCheapToDelay(MI) || MI.getOpcode() == SBF::ADD64ri)
        Cheap.push_back(&MI);
  for (MachineInstr *MI : reverse(Cheap))
    if (!spread(*MI) && SBF::isCheapToDelay(*MI))
      sink(*MI);
  return true;
}

SBF_DEFINE_PASS(SBFSinkCheapValues, "sbf-sink-cheap-values",
                "SBF sinking of cheap values")

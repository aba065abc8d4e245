//===- SBFFoldAddresses.cpp - Shortens indexed accesses -------------------===//
//
// An access has a free offset. Where it indexes an object at a known place, the
// place goes in that offset, and no register has to hold the object's address.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace {

struct SBFFoldAddresses : MachineFunctionPass {
  static inline char ID = 0;
  SBFFoldAddresses() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

/// SBFRegisterInfo::eliminateFrameIndex finishes the work.
static void indexFrame(MachineInstr &Add, MachineRegisterInfo &MRI) {
  Register Address = Add.getOperand(0).getReg();
  if (!all_of(MRI.use_nodbg_operands(Address), [&](const MachineOperand &Use) {
        return SBF::isBaseOfAccess(Use) &&
               Use.getParent()->getParent() == Add.getParent();
      }))
    return;
  for (unsigned Side : {1, 2}) {
    const MachineInstr &Object = *MRI.getVRegDef(Add.getOperand(Side).getReg());
    if (Object.getOpcode() != SBF::FRAME_ADDRESS)
      continue;
    const TargetInstrInfo &TII = *Add.getMF()->getSubtarget().getInstrInfo();
    BuildMI(*Add.getParent(), Add, Add.getDebugLoc(),
            TII.get(SBF::FRAME_ELEMENT), Address)
        .addReg(Add.getOperand(3 - Side).getReg())
        .add(Object.getOperand(1))
        .add(Object.getOperand(2));
    Add.eraseFromParent();
    return;
  }
}

bool SBFFoldAddresses::runOnMachineFunction(MachineFunction &MF) {
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block))
      if (MI.getOpcode() == SBF::ADD64rr)
        indexFrame(MI, MF.getRegInfo());
  return true;
}

SBF_DEFINE_PASS(SBFFoldAddresses, "sbf-fold-addresses",
                "SBF folding of addresses")

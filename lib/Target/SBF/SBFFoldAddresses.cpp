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

/// The operand that can take over a constant which is added to `Use`, or null.
static MachineOperand *getAddend(MachineOperand &Use) {
  MachineInstr &User = *Use.getParent();
  if (User.getOpcode() != SBF::ADD64ri && !SBF::isBaseOfAccess(Use))
    return nullptr;
  return User.getOperand(2).isImm() ? &User.getOperand(2) : nullptr;
}

/// [(x + c) * k + y + d] => [x * k + y + (c * k + d)], and the same where d is
/// an addition.
static void moveConstantOut(MachineInstr &Add, unsigned Side,
                            MachineRegisterInfo &MRI) {
  MachineOperand *Term = &Add.getOperand(Side);
  MachineInstr *Def = MRI.getVRegDef(Term->getReg());
  uint64_t Scale = 1;
  bool IsShift = Def->getOpcode() == SBF::LSH64ri;
  if ((IsShift || Def->getOpcode() == SBF::MUL64ri) &&
      Def->getOperand(2).isImm() && MRI.hasOneNonDBGUse(Term->getReg())) {
    Scale = IsShift ? 1ull << Def->getOperand(2).getImm()
                    : Def->getOperand(2).getImm();
    Term = &Def->getOperand(1);
    Def = MRI.getVRegDef(Term->getReg());
  }
  // Otherwise x would have to stay alive beside x + c.
  if (Def->getOpcode() != SBF::ADD64ri || !Def->getOperand(2).isImm() ||
      !(MRI.hasOneNonDBGUse(Term->getReg()) || SBF::isCheapToDelay(*Def)))
    return;

  uint64_t Constant = Scale * Def->getOperand(2).getImm();
  Register Sum = Add.getOperand(0).getReg();
  if (!all_of(MRI.use_nodbg_operands(Sum), [&](MachineOperand &Use) {
        MachineOperand *Addend = getAddend(Use);
        return Addend && isIntN(SBF::isBaseOfAccess(Use) ? 16 : 32,
                                Addend->getImm() + Constant);
      }))
    return;
  for (MachineOperand &Use : MRI.use_nodbg_operands(Sum))
    getAddend(Use)->setImm(getAddend(Use)->getImm() + Constant);
  MRI.markUsesInDebugValueAsUndef(Sum);
  MRI.markUsesInDebugValueAsUndef(Term->getParent()->getOperand(0).getReg());
  Term->setReg(Def->getOperand(1).getReg());
}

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
      if (MI.getOpcode() == SBF::ADD64rr) {
        for (unsigned Side : {1, 2})
          moveConstantOut(MI, Side, MF.getRegInfo());
        indexFrame(MI, MF.getRegInfo());
      }
  return true;
}

SBF_DEFINE_PASS(SBFFoldAddresses, "sbf-fold-addresses",
                "SBF folding of addresses")

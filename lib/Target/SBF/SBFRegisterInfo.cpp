//===- SBFRegisterInfo.cpp - Reserved registers and frame addressing ------===//

#include "SBFRegisterInfo.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

#define GET_REGINFO_TARGET_DESC
#include "SBFGenRegisterInfo.inc"

// Calls preserve r6-r9, but it is the VM that saves them.
const MCPhysReg *
SBFRegisterInfo::getCalleeSavedRegs(const MachineFunction *) const {
  static const MCPhysReg None[] = {SBF::NoRegister};
  return None;
}

const uint32_t *SBFRegisterInfo::getCallPreservedMask(const MachineFunction &,
                                                      CallingConv::ID) const {
  return CSR_Call_RegMask;
}

const uint32_t *SBFRegisterInfo::getSyscallPreservedMask() const {
  return CSR_Syscall_RegMask;
}

BitVector SBFRegisterInfo::getReservedRegs(const MachineFunction &MF) const {
  BitVector Reserved(getNumRegs());
  Reserved.set(SBF::R10);
  Reserved.set(getFrameRegister(MF));
  return Reserved;
}

// Where r10 moves after the prologue, r9 keeps its first value.
Register SBFRegisterInfo::getFrameRegister(const MachineFunction &MF) const {
  return MF.getFrameInfo().hasVarSizedObjects() ? SBF::R9 : SBF::R10;
}

/// Adds `Offset` to the accesses through the result of `MI`, if nothing else
/// reads that.
static bool foldIntoAccesses(MachineInstr &MI, int64_t Offset) {
  Register Address = MI.getOperand(0).getReg();
  SmallVector<MachineOperand *> Offsets;
  unsigned Budget = 64;
  for (MachineInstr &Later : instructionsWithoutDebug(
           std::next(MI.getIterator()), MI.getParent()->instr_end())) {
    for (const MachineOperand &Use : Later.all_uses()) {
      if (Use.getReg() != Address)
        continue;
      if (!SBF::isBaseOfAccess(Use) || !Later.getOperand(2).isImm() ||
          !isInt<16>(Later.getOperand(2).getImm() + Offset))
        return false;
      Offsets.push_back(&Later.getOperand(2));
    }
    if (Later.killsRegister(Address, nullptr) ||
        Later.definesRegister(Address, nullptr)) {
      for (MachineOperand *Field : Offsets)
        Field->setImm(Field->getImm() + Offset);
      return true;
    }
    if (--Budget == 0)
      break;
  }
  return false;
}

bool SBFRegisterInfo::eliminateFrameIndex(MachineBasicBlock::iterator MI, int,
                                          unsigned FIOperandNum,
                                          RegScavenger *) const {
  MachineFunction &MF = *MI->getMF();
  const auto &STI = MF.getSubtarget<SBFSubtarget>();
  MachineOperand &Base = MI->getOperand(FIOperandNum);
  MachineOperand &Displacement = MI->getOperand(FIOperandNum + 1);
  Register Frame;
  int64_t Offset = Displacement.getImm() +
                   STI.getFrameLowering()
                       ->getFrameIndexReference(MF, Base.getIndex(), Frame)
                       .getFixed();

  if (MI->getOpcode() == SBF::FRAME_ELEMENT) {
    if (Register Address = MI->getOperand(0).getReg();
        !foldIntoAccesses(*MI, Offset))
      BuildMI(*MI->getParent(), std::next(MI), MI->getDebugLoc(),
              STI.getInstrInfo()->get(SBF::ADD64ri), Address)
          .addReg(Address)
          .addImm(Offset);
    MI->setDesc(STI.getInstrInfo()->get(SBF::ADD64rr));
    MI->removeOperand(FIOperandNum + 1);
  } else if (MI->getOpcode() == SBF::FRAME_ADDRESS && Offset == 0) {
    MI->setDesc(STI.getInstrInfo()->get(SBF::MOV64rr));
    MI->removeOperand(FIOperandNum + 1);
  } else if (MI->getOpcode() == SBF::FRAME_ADDRESS || isInt<16>(Offset)) {
    Displacement.setImm(Offset);
  } else {
    Register Address = MF.getRegInfo().createVirtualRegister(&SBF::GPRRegClass);
    BuildMI(*MI->getParent(), MI, MI->getDebugLoc(),
            STI.getInstrInfo()->get(SBF::FRAME_ADDRESS), Address)
        .addReg(Frame)
        .addImm(Offset);
    Frame = Address;
    Displacement.setImm(0);
  }
  Base.ChangeToRegister(Frame, /*isDef=*/false);
  return false;
}

//===- SBFRenaming.cpp - Computes values where they are wanted ------------===//
//
// Each operation overwrites an operand, so the allocator adds moves. Some of
// them go if a neighbour writes to another register. Kill flags must be exact.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

/// What runs before `MI`, nearest first, as far as registers can be renamed.
static SmallVector<MachineInstr *, 16> lookBack(MachineInstr &MI) {
  constexpr unsigned Window = 48;
  SmallVector<MachineInstr *, 16> Earlier;
  for (MachineInstr &Step : instructionsWithoutDebug(
           std::next(MI.getReverseIterator()), MI.getParent()->instr_rend())) {
    if (Step.isCall() || !isTargetSpecificOpcode(Step.getOpcode()) ||
        Earlier.size() == Window)
      break;
    Earlier.push_back(&Step);
  }
  return Earlier;
}

static bool touches(const MachineInstr &MI, Register Reg) {
  return MI.readsRegister(Reg, nullptr) || MI.definesRegister(Reg, nullptr);
}

/// Computes the value that `Move` copies in its destination from the start, or
/// from an operation that can overwrite the destination instead. If the source
/// lives on, that pays only where it began as a copy of the destination.
static void renameSource(MachineInstr &Move) {
  Register To = Move.getOperand(0).getReg(), From = Move.getOperand(1).getReg();
  bool IsLastUse = Move.getOperand(1).isKill();
  for (MachineInstr *MI : lookBack(Move)) {
    bool Defines = MI->definesRegister(From, nullptr);
    bool Starts = Defines && !MI->isRegTiedToUseOperand(0);
    bool Swaps =
        Defines && MI->isCommutable() && MI->getOperand(2).getReg() == To;
    if (!Starts && !Swaps) {
      if (touches(*MI, To))
        return;
      continue;
    }
    if (!IsLastUse && !(MI->isMoveReg() && MI->getOperand(1).getReg() == To))
      return;
    MI->getOperand(0).setReg(To);
    if (Swaps) {
      MI->getOperand(1).setReg(To);
      MI->getOperand(2).setReg(From);
    }
    for (MachineInstr &Later :
         make_range(std::next(MI->getIterator()), Move.getIterator()))
      for (MachineOperand &Operand : Later.operands())
        if (Operand.isReg() && Operand.getReg() == From)
          Operand.setReg(To);
    if (IsLastUse)
      return Move.eraseFromParent();
    Move.getOperand(0).setReg(From);
    Move.getOperand(1).setReg(To);
    return MI->eraseFromParent();
  }
}

/// x = y; t = reload; x += t => x = reload; x += y
static void reloadIntoResult(MachineInstr &Op) {
  Register Result = Op.getOperand(0).getReg(), Temp = Op.getOperand(2).getReg();
  SmallVector<MachineInstr *, 16> Earlier = lookBack(Op);
  auto FindLast = [&](Register Reg) {
    return find_if(Earlier, [&](auto *MI) { return touches(*MI, Reg); });
  };
  auto *Move = FindLast(Result), *Reload = FindLast(Temp);
  if (Move == Earlier.end() || Reload == Earlier.end() || Move == Reload ||
      !(*Move)->isMoveReg() || (*Move)->getOperand(0).getReg() != Result ||
      !(*Reload)->definesRegister(Temp, nullptr) ||
      (*Reload)->isRegTiedToUseOperand(0))
    return;
  Register Source = (*Move)->getOperand(1).getReg();
  auto Defines = [&](auto *MI) { return MI->definesRegister(Source, nullptr); };
  auto Touches = [&](auto *MI) { return touches(*MI, Result); };
  if (Source == Result || Source == SBF::R10 ||
      std::any_of(Earlier.begin(), Move, Defines) ||
      (Move < Reload && std::any_of(Move + 1, Reload, Touches)))
    return;
  for (MachineInstr *Between : make_range(Earlier.begin(), Move))
    Between->clearRegisterKills(Source, nullptr);
  (*Reload)->getOperand(0).setReg(Result);
  Op.getOperand(2).setReg(Source);
  Op.getOperand(2).setIsKill(false);
  (*Move)->eraseFromParent();
}

/// t = r10 + c; x += t => x += r10; x += c
static bool addFrameInSteps(MachineInstr &Add) {
  MachineInstr *Address = Add.getPrevNode();
  while (Address && Address->isDebugInstr())
    Address = Address->getPrevNode();
  if (Add.getOpcode() != SBF::ADD64rr || !Address ||
      Address->getOpcode() != SBF::FRAME_ADDRESS ||
      !Address->getOperand(1).isReg() ||
      Address->getOperand(0).getReg() != Add.getOperand(2).getReg())
    return false;
  Register Sum = Add.getOperand(0).getReg();
  if (Address->getOperand(1).getReg() == Sum)
    return false;
  BuildMI(*Add.getParent(), std::next(Add.getIterator()), Add.getDebugLoc(),
          Add.getMF()->getSubtarget().getInstrInfo()->get(SBF::ADD64ri), Sum)
      .addReg(Sum)
      .add(Address->getOperand(2));
  Add.getOperand(2).setReg(Address->getOperand(1).getReg());
  Add.getOperand(2).setIsKill(false);
  Address->eraseFromParent();
  return true;
}

void SBF::renameRegisters(MachineFunction &MF) {
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block)) {
      if (MI.isMoveReg()) {
        if (Register From = MI.getOperand(1).getReg();
            !MF.getRegInfo().isReserved(From) &&
            From != MI.getOperand(0).getReg())
          renameSource(MI);
      } else if (MI.isCommutable() && MI.getOperand(2).isKill() &&
                 MI.getOperand(2).getReg() != MI.getOperand(0).getReg() &&
                 !addFrameInSteps(MI)) {
        reloadIntoResult(MI);
      }
    }
}

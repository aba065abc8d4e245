//===- SBFKnownValues.cpp - Removes moves after allocation ----------------===//
//
// A move goes if all its readers can take the value from where it came from, if
// the value can be computed in place, or if the register holds it already.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFRegisterValues.h"
#include "SBFSubtarget.h"
#include "llvm/ADT/PostOrderIterator.h"

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace {

struct SBFKnownValues : MachineFunctionPass {
  static inline char ID = 0;
  SBFKnownValues() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

static const TargetInstrInfo &getInstrInfo(const MachineInstr &MI) {
  return *MI.getMF()->getSubtarget().getInstrInfo();
}

/// Makes a two-slot `MI` shorter, if some register is near its result.
static bool shorten(MachineInstr &MI, SBFValue Result,
                    const SBFRegisterValues &Regs) {
  Register Dst = MI.getOperand(0).getReg();
  auto Build = [&](unsigned Opcode) {
    return BuildMI(*MI.getParent(), MI, MI.getDebugLoc(),
                   getInstrInfo(MI).get(Opcode), Dst);
  };
  for (MCPhysReg Reg : SBF::GPRRegClass) {
    if (Regs.get(Reg) == Result) {
      Build(SBF::MOV64rr).addReg(Reg);
      return true;
    }
  }
  std::optional<SBFValue> Old = Regs.get(Dst);
  if (!Old || Old->Base != Result.Base ||
      !isInt<32>(Result.Offset - Old->Offset))
    return false;
  Build(SBF::ADD64ri).addReg(Dst).addImm(Result.Offset - Old->Offset);
  return true;
}

/// x = y; x += c => x += d, if x is already a known distance from y.
static bool stepInPlace(MachineInstr &Move, SBFValue Result,
                        const SBFRegisterValues &Regs) {
  Register Dst = Move.getOperand(0).getReg();
  auto Add = next_nodbg(Move.getIterator(), Move.getParent()->instr_end());
  std::optional<SBFValue> Old = Regs.get(Dst);
  if (!Move.isMoveReg() || Add == Move.getParent()->instr_end() ||
      Add->getOpcode() != SBF::ADD64ri || Add->getOperand(0).getReg() != Dst ||
      !Add->getOperand(2).isImm() || !Old || Old->Base != Result.Base)
    return false;
  int64_t Step = Result.Offset + Add->getOperand(2).getImm() - Old->Offset;
  if (!isInt<32>(Step))
    return false;
  Add->getOperand(2).setImm(Step);
  return true;
}

static void removeRepeats(ArrayRef<MachineBasicBlock *> Order) {
  // Erased last, since their operands name values.
  SmallVector<MachineInstr *> Needless;
  for (auto [Block, Regs] : zip(Order, SBFRegisterValues::analyze(Order))) {
    for (MachineInstr &MI : *Block) {
      std::optional<SBFValue> Result = Regs.evaluate(MI);
      if (Result && (Result == Regs.get(MI.getOperand(0).getReg()) ||
                     (MI.getDesc().getSize() > SBF::SlotSize &&
                      shorten(MI, *Result, Regs)))) {
        Needless.push_back(&MI);
      } else if (Result && stepInPlace(MI, *Result, Regs)) {
        Needless.push_back(&MI);
        continue;
      }
      Regs.step(MI);
    }
  }
  for (MachineInstr *MI : Needless)
    MI->eraseFromParent();
}

/// The form of `MI` in which this operand is an immediate, or -1.
static int getFormWithImmediate(const MachineInstr &MI, unsigned Index) {
  switch (MI.getOpcode()) {
  case SBF::STXB:
    return Index ? -1 : SBF::STB;
  case SBF::STXH:
    return Index ? -1 : SBF::STH;
  case SBF::STXW:
    return Index ? -1 : SBF::STW;
  case SBF::STXDW:
    return Index ? -1 : SBF::STDW;
  case SBF::MOV64rr:
    return SBF::MOV64ri;
  // The immediates of the other operations have limits, or another meaning.
  case SBF::ADD64rr:
  case SBF::OR64rr:
  case SBF::XOR64rr:
    return Index == 2 ? SBF::getImmediateForm(MI.getOpcode()) : -1;
  default:
    return MI.isBranch() && Index == 1 ? SBF::getImmediateForm(MI.getOpcode())
                                       : -1;
  }
}

/// Makes `Use` read a constant or an original in place of a copy.
static void bypassCopy(MachineOperand &Use, const SBFRegisterValues &Regs) {
  MachineInstr &MI = *Use.getParent();
  std::optional<SBFValue> Value = Regs.evaluate(Use);
  if (!Value || Use.isTied() || !Regs.isDerived(Use.getReg()))
    return;
  if (int Form = getFormWithImmediate(MI, Use.getOperandNo());
      Form >= 0 && !Value->Base && isInt<32>(Value->Offset)) {
    MI.setDesc(getInstrInfo(MI).get(Form));
    Use.ChangeToImmediate(Value->Offset);
    return;
  }
  for (MCPhysReg Reg :
       *getInstrInfo(MI).getRegClass(MI.getDesc(), Use.getOperandNo())) {
    std::optional<SBFValue> Other = Regs.get(Reg);
    if (Regs.isDerived(Reg) || !Other || Other->Base != Value->Base)
      continue;
    if (uint64_t Distance = Value->Offset - Other->Offset) {
      if (!SBF::isBaseOfAccess(Use) || !MI.getOperand(2).isImm() ||
          !isInt<16>(MI.getOperand(2).getImm() + Distance))
        continue;
      MI.getOperand(2).setImm(MI.getOperand(2).getImm() + Distance);
    }
    Use.setReg(Reg);
    return;
  }
}

static void bypassCopies(ArrayRef<MachineBasicBlock *> Order) {
  for (auto [Block, Regs] : zip(Order, SBFRegisterValues::analyze(Order))) {
    for (MachineInstr &MI : *Block) {
      SBFRegisterValues Before = Regs;
      Regs.step(MI);
      if (!isTargetSpecificOpcode(MI.getOpcode()))
        continue;
      for (MachineOperand &Use : MI.explicit_uses())
        if (Use.isReg())
          bypassCopy(Use, Before);
    }
  }
}

/// A set of registers, one bit each.
using RegisterMask = uint32_t;

static bool isDead(const MachineInstr &MI, RegisterMask Live) {
  return MI.getNumExplicitDefs() == 1 &&
         !(Live >> MI.getOperand(0).getReg() & 1) && MI.wouldBeTriviallyDead();
}

/// Returns what is live before `MI`, and sets its kill and dead flags.
static RegisterMask stepBackward(MachineInstr &MI, RegisterMask Live,
                                 RegisterMask Reserved) {
  RegisterMask Changed = 0, Read = 0;
  for (MachineOperand &Operand : MI.operands()) {
    if (Operand.isRegMask()) {
      Changed |= ~*Operand.getRegMask();
    } else if (Operand.isReg() && Operand.isDef()) {
      Operand.setIsDead(!(Live >> Operand.getReg() & 1));
      Changed |= 1 << Operand.getReg();
    }
  }
  Live = (Live & ~Changed) | Reserved;
  for (MachineOperand &Use : MI.all_uses()) {
    Use.setIsKill(!Use.isUndef() && !(Live >> Use.getReg() & 1));
    Read |= !Use.isUndef() << Use.getReg();
  }
  return Live | Read;
}

/// Also brings the live-ins and the flags up to date.
static void removeDeadCode(ArrayRef<MachineBasicBlock *> PostOrder) {
  MachineFunction &MF = *PostOrder.front()->getParent();
  RegisterMask Reserved = MF.getRegInfo().getReservedRegs().getData().front();
  std::vector<RegisterMask> LiveIns(MF.getNumBlockIDs());
  SmallVector<MachineInstr *> Dead;
  for (bool Changed = true; std::exchange(Changed, false);) {
    Dead.clear();
    for (MachineBasicBlock *Block : PostOrder) {
      RegisterMask Live = Reserved;
      for (MachineBasicBlock *Next : Block->successors())
        Live |= LiveIns[Next->getNumber()];
      for (MachineInstr &MI :
           instructionsWithoutDebug(Block->rbegin(), Block->rend())) {
        if (isDead(MI, Live))
          Dead.push_back(&MI);
        else
          Live = stepBackward(MI, Live, Reserved);
      }
      Changed |= std::exchange(LiveIns[Block->getNumber()], Live) != Live;
    }
  }
  for (MachineInstr *MI : Dead)
    MI->eraseFromParent();
  for (MachineBasicBlock *Block : PostOrder) {
    Block->clearLiveIns();
    for (MCPhysReg Reg : SBF::GPRRegClass)
      if ((LiveIns[Block->getNumber()] & ~Reserved) >> Reg & 1)
        Block->addLiveIn(Reg);
    Block->sortUniqueLiveIns();
  }
}

bool SBFKnownValues::runOnMachineFunction(MachineFunction &MF) {
  SmallVector<MachineBasicBlock *> PostOrder(post_order(&MF));
  SmallVector<MachineBasicBlock *> Order(reverse(PostOrder));
  bypassCopies(Order);

  removeDeadCode(PostOrder);
  SBF::renameRegisters(MF);
  removeRepeats(Order);
  removeDeadCode(PostOrder);
  return true;
}

SBF_DEFINE_PASS(SBFKnownValues, "sbf-known-values", "SBF known register values")

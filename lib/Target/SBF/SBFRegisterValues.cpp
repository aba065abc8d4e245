//===- SBFRegisterValues.cpp - What physical registers are known to hold --===//

#include "SBFRegisterValues.h"
#include "Platform/Syscalls.h"
#include "SBFInstrInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include <set>

using namespace llvm;

std::optional<SBFValue>
SBFRegisterValues::evaluate(const MachineOperand &Operand) const {
  if (Operand.isImm())
    return SBFValue{nullptr, static_cast<uint64_t>(Operand.getImm())};
  if (Operand.isGlobal())
    return SBFValue{Operand.getGlobal(),
                    static_cast<uint64_t>(Operand.getOffset())};
  return Operand.isUndef() ? std::nullopt : get(Operand.getReg());
}

std::optional<SBFValue>
SBFRegisterValues::evaluate(const MachineInstr &MI) const {
  switch (MI.getOpcode()) {
  case SBF::MOV64rr:
  case SBF::MOV64ri:
  case SBF::LDDW:
    return evaluate(MI.getOperand(1));
  case SBF::MOV32ri:
    return SBFValue{nullptr, Lo_32(MI.getOperand(1).getImm())};
  case SBF::ADD64ri:
  case SBF::FRAME_ADDRESS:
    if (auto Value = evaluate(MI.getOperand(1));
        Value && MI.getOperand(2).isImm())
      return SBFValue{Value->Base, Value->Offset + MI.getOperand(2).getImm()};
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

// Naming a value after an operand is sound in a loop too: the first path to
// reach an instruction brings no value of that name, so none survives the meet.
void SBFRegisterValues::step(const MachineInstr &MI) {
  if (MI.isMoveReg() && !MI.getOperand(1).isUndef() &&
      !get(MI.getOperand(1).getReg())) {
    Values[MI.getOperand(1).getReg()] = SBFValue{&MI.getOperand(0)};
    Derived &= ~(1 << MI.getOperand(1).getReg());
  }
  if (std::optional<SBFValue> Result = evaluate(MI)) {
    Values[MI.getOperand(0).getReg()] = Result;
    Derived |= 1 << MI.getOperand(0).getReg();
    return;
  }
  for (const MachineOperand &Operand : MI.operands()) {
    if (Operand.isRegMask()) {
      for (MCPhysReg Reg : SBF::GPRRegClass)
        if (Operand.clobbersPhysReg(Reg))
          Values[Reg].reset();
    } else if (Operand.isReg() && Operand.isDef()) {
      Values[Operand.getReg()] = SBFValue{&Operand};
      Derived &= ~(1 << Operand.getReg());
    }
  }
  if (const sbf::Syscall *Syscall = SBF::getSyscall(MI))
    if (Syscall->Result == sbf::Syscall::Outcome::Zero)
      Values[SBF::R0] = SBFValue();
}

void SBFRegisterValues::follow(const MachineBasicBlock &From,
                               const MachineBasicBlock *To) {
  auto Jump = From.getFirstTerminator();
  if (Jump == From.end() || From.succ_size() != 2 ||
      *From.succ_begin() == *From.succ_rbegin() ||
      (Jump->getOpcode() != SBF::JEQ64ri && Jump->getOpcode() != SBF::JNE64ri))
    return;
  bool IsTaken = Jump->getOperand(2).getMBB() == To;
  if (IsTaken == (Jump->getOpcode() == SBF::JEQ64ri) &&
      !Jump->getOperand(0).isUndef())
    Values[Jump->getOperand(0).getReg()] = evaluate(Jump->getOperand(1));
}

bool SBFRegisterValues::meet(const SBFRegisterValues &Other) {
  bool Changed = Other.Derived & ~Derived;
  Derived |= Other.Derived;
  for (auto [Own, Theirs] : zip(Values, Other.Values)) {
    if (Own && Own != Theirs) {
      Own.reset();
      Changed = true;
    }
  }
  return Changed;
}

SBFRegisterValues SBFRegisterValues::atEntry(const Function &F) {
  static const std::array<char, SBF::NUM_TARGET_REGS> Names = {};
  SBFRegisterValues State;
  for (MCPhysReg Reg : SBF::GPRFPRegClass)
    State.Values[Reg] = SBFValue{&Names[Reg]};
  // The other registers are not promised to stay zero in future runtimes.
  if (SBF::isEntrypoint(F) && F.use_empty())
    State.Values[SBF::R0] = SBFValue();
  return State;
}

std::vector<SBFRegisterValues>
SBFRegisterValues::analyze(ArrayRef<MachineBasicBlock *> Order) {
  DenseMap<const MachineBasicBlock *, unsigned> Positions;
  for (auto [Position, Block] : enumerate(Order))
    Positions[Block] = Position;
  std::vector<SBFRegisterValues> States(Order.size());
  BitVector Reached(Order.size());
  States[0] = atEntry(Order[0]->getParent()->getFunction());
  Reached.set(0);

  for (std::set<unsigned> Work = {0}; !Work.empty();) {
    unsigned Position = Work.extract(Work.begin()).value();
    SBFRegisterValues State = States[Position];
    for (const MachineInstr &MI : *Order[Position])
      State.step(MI);
    for (const MachineBasicBlock *Next : Order[Position]->successors()) {
      unsigned Target = Positions[Next];
      SBFRegisterValues Arriving = State;
      Arriving.follow(*Order[Position], Next);
      if (!Reached[Target])
        States[Target] = Arriving;
      else if (!States[Target].meet(Arriving))
        continue;
      Reached.set(Target);
      Work.insert(Target);
    }
  }
  return States;
}

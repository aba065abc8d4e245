//===- SBFKnownValues.cpp - Removes moves of what a register holds already ===//
//
// Runs after allocation. Values come from earlier moves, from the jumps that
// led here, and from the platform: r0 is 0 when the program starts, and after a
// syscall that has no result.
//
//===----------------------------------------------------------------------===//

#include "Platform/Syscalls.h"
#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include <set>

using namespace llvm;

namespace {

/// A constant offset from zero, from a global, or from an unknown value that is
/// named after the operand or register that produced it.
struct SymbolicValue {
  const void *Base = nullptr;
  uint64_t Offset = 0;

  bool operator==(const SymbolicValue &Other) const {
    return Base == Other.Base && Offset == Other.Offset;
  }
  bool operator!=(const SymbolicValue &Other) const {
    return !(*this == Other);
  }
};

using MaybeValue = std::optional<SymbolicValue>;
/// Indexed by register.
using State = std::array<MaybeValue, SBF::NUM_TARGET_REGS>;

class SBFKnownValues : public MachineFunctionPass {
public:
  static inline char ID = 0;
  SBFKnownValues() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

static MaybeValue evaluate(const MachineOperand &Operand, const State &Regs) {
  if (Operand.isImm())
    return SymbolicValue{nullptr, static_cast<uint64_t>(Operand.getImm())};
  if (Operand.isGlobal())
    return SymbolicValue{Operand.getGlobal(),
                         static_cast<uint64_t>(Operand.getOffset())};
  return Operand.isUndef() ? std::nullopt : Regs[Operand.getReg()];
}

/// The result of a move or of the addition of a constant.
static MaybeValue evaluate(const MachineInstr &MI, const State &Regs) {
  switch (MI.getOpcode()) {
  case SBF::MOV64rr:
  case SBF::MOV64ri:
  case SBF::LDDW:
    return evaluate(MI.getOperand(1), Regs);
  case SBF::MOV32ri:
    return SymbolicValue{nullptr, Lo_32(MI.getOperand(1).getImm())};
  case SBF::ADD64ri:
  case SBF::FRAME_ADDRESS:
    if (MaybeValue Value = evaluate(MI.getOperand(1), Regs);
        Value && MI.getOperand(2).isImm())
      return SymbolicValue{Value->Base,
                           Value->Offset + MI.getOperand(2).getImm()};
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

// Naming a value after an operand is sound in a loop too: the first path to
// reach an instruction brings no value of that name, so none survives the meet.
static void step(const MachineInstr &MI, State &Regs) {
  if (MI.isMoveReg() && !MI.getOperand(1).isUndef() &&
      !Regs[MI.getOperand(1).getReg()])
    Regs[MI.getOperand(1).getReg()] = SymbolicValue{&MI.getOperand(0)};
  if (MaybeValue Result = evaluate(MI, Regs)) {
    Regs[MI.getOperand(0).getReg()] = Result;
    return;
  }
  for (const MachineOperand &Operand : MI.operands()) {
    if (Operand.isRegMask()) {
      for (MCPhysReg Reg : SBF::GPRRegClass)
        if (Operand.clobbersPhysReg(Reg))
          Regs[Reg].reset();
    } else if (Operand.isReg() && Operand.isDef()) {
      Regs[Operand.getReg()] = SymbolicValue{&Operand};
    }
  }
  if (const sbf::Syscall *Syscall = SBF::getSyscall(MI))
    if (Syscall->Result == sbf::Syscall::Outcome::Zero)
      Regs[SBF::R0] = SymbolicValue();
}

/// Adds what taking the edge proves.
static State follow(State Regs, const MachineBasicBlock &From,
                    const MachineBasicBlock *To) {
  auto Jump = From.getFirstTerminator();
  if (Jump == From.end() || From.succ_size() != 2 ||
      *From.succ_begin() == *From.succ_rbegin() ||
      (Jump->getOpcode() != SBF::JEQ64ri && Jump->getOpcode() != SBF::JNE64ri))
    return Regs;
  bool IsTaken = Jump->getOperand(2).getMBB() == To;
  if (IsTaken == (Jump->getOpcode() == SBF::JEQ64ri) &&
      !Jump->getOperand(0).isUndef())
    Regs[Jump->getOperand(0).getReg()] = evaluate(Jump->getOperand(1), Regs);
  return Regs;
}

static State getEntryState(const MachineFunction &MF) {
  static const std::array<char, SBF::NUM_TARGET_REGS> EntryNames = {};
  State Regs;
  for (MCPhysReg Reg : SBF::GPRFPRegClass)
    Regs[Reg] = SymbolicValue{&EntryNames[Reg]};
  // The other registers are not promised to stay zero in future runtimes.
  if (SBF::isEntrypoint(MF.getFunction()) && MF.getFunction().use_empty())
    Regs[SBF::R0] = SymbolicValue();
  return Regs;
}

/// The state at the start of each block in `Order`.
static std::vector<State> analyze(ArrayRef<MachineBasicBlock *> Order) {
  DenseMap<const MachineBasicBlock *, unsigned> Positions;
  for (auto [Position, Block] : enumerate(Order))
    Positions[Block] = Position;
  std::vector<State> States(Order.size());
  BitVector Reached(Order.size());
  States[0] = getEntryState(*Order[0]->getParent());
  Reached.set(0);

  for (std::set<unsigned> Work = {0}; !Work.empty();) {
    unsigned Position = Work.extract(Work.begin()).value();
    State Regs = States[Position];
    for (const MachineInstr &MI : *Order[Position])
      step(MI, Regs);
    for (const MachineBasicBlock *Next : Order[Position]->successors()) {
      unsigned Target = Positions[Next];
      State Met = follow(Regs, *Order[Position], Next);
      if (Reached[Target]) {
        for (auto [New, Old] : zip(Met, States[Target]))
          if (New != Old)
            New.reset();
        if (Met == States[Target])
          continue;
      }
      Reached.set(Target);
      States[Target] = Met;
      Work.insert(Target);
    }
  }
  return States;
}

/// Makes a two-slot `MI` shorter, if some register is near its result.
static bool shorten(MachineInstr &MI, SymbolicValue Result, const State &Regs) {
  const TargetInstrInfo &TII = *MI.getMF()->getSubtarget().getInstrInfo();
  Register Dst = MI.getOperand(0).getReg();
  auto Build = [&](unsigned Opcode) {
    return BuildMI(*MI.getParent(), MI, MI.getDebugLoc(), TII.get(Opcode), Dst);
  };
  for (MCPhysReg Reg : SBF::GPRRegClass) {
    if (Regs[Reg] == Result) {
      Build(SBF::MOV64rr).addReg(Reg);
      return true;
    }
  }
  const MaybeValue &Old = Regs[Dst];
  if (!Old || Old->Base != Result.Base ||
      !isInt<32>(Result.Offset - Old->Offset))
    return false;
  Build(SBF::ADD64ri).addReg(Dst).addImm(Result.Offset - Old->Offset);
  return true;
}

bool SBFKnownValues::runOnMachineFunction(MachineFunction &MF) {
  SmallVector<MachineBasicBlock *> PostOrder(post_order(&MF));
  SmallVector<MachineBasicBlock *> Order(reverse(PostOrder));
  std::vector<State> States = analyze(Order);

  // Erased last, since their operands name values.
  SmallVector<MachineInstr *> Needless;
  for (auto [Block, Regs] : zip(Order, States)) {
    for (MachineInstr &MI : *Block) {
      if (MaybeValue Result = evaluate(MI, Regs))
        if (Result == Regs[MI.getOperand(0).getReg()] ||
            (MI.getDesc().getSize() > SBF::SlotSize &&
             shorten(MI, *Result, Regs)))
          Needless.push_back(&MI);
      step(MI, Regs);
    }
  }
  if (Needless.empty())
    return false;
  for (MachineInstr *MI : Needless)
    MI->eraseFromParent();
  fullyRecomputeLiveIns(PostOrder);
  for (MachineBasicBlock *Block : PostOrder)
    recomputeLivenessFlags(*Block);
  return true;
}

SBF_DEFINE_PASS(SBFKnownValues, "sbf-known-values", "SBF known register values")

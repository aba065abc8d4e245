//===- SBFSchedule.cpp - Orders code for few copies and spills ------------===//
//
// An operation overwrites its left operand, so it needs a copy unless it is the
// last to read that value; and there are only ten registers. This pass, on SSA
// form, orders each run of instructions and the operands of those that commute.
// Latency does not exist here, which is why LLVM's schedulers are no use.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/CodeGen/LiveVariables.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include <bitset>

using namespace llvm;

namespace {

constexpr unsigned MaxRun = 256;
using RegisterSet = DenseSet<Register>;
using InstructionSet = DenseSet<const MachineInstr *>;

/// Consecutive instructions that may be reordered. Orders are bottom-up.
class Run {
public:
  Run(ArrayRef<MachineInstr *> Instructions, const RegisterSet &LiveBelow,
      unsigned Bystanders, const InstructionSet &Settled);
  void reorder();

private:
  using NodeSet = std::bitset<MaxRun>;
  using Order = SmallVector<unsigned>;
  /// Values are numbered within the run.
  struct Node {
    MachineInstr *MI;
    int Result = -1;
    SmallVector<unsigned, 2> Operands = {};
    /// The operands, any one of which it can overwrite.
    SmallVector<unsigned, 2> Victims = {};
    NodeSet Ancestors = {};
    NodeSet Descendants = {};
  };

  int getPressureChange(const Node &N, const BitVector &Live) const;
  bool forcesCopy(unsigned Index, const BitVector &Live,
                  const NodeSet &Left) const;
  void place(const Node &N, BitVector &Live) const;
  Order schedule(int CopyWeight) const;
  std::pair<int, int> getCost(const Order &Candidate) const;

  std::vector<Node> Nodes;
  /// By value.
  std::vector<SmallVector<unsigned, 2>> Readers;
  BitVector LiveOut;
  /// How many values are live throughout and play no part.
  int Others;
};

class SBFSchedule : public MachineFunctionPass {
public:
  static inline char ID = 0;
  SBFSchedule() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<LiveVariablesWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  bool tieTo(Register Value, function_ref<bool(Register)> IsGoal, int &Budget);
  void settleOperands(MachineInstr &MI);
  void scheduleBlock(MachineBasicBlock &Block, const RegisterSet &LiveOut,
                     unsigned Bystanders);

  MachineRegisterInfo *MRI = nullptr;
  /// Instructions whose left operand is the one that should be overwritten.
  InstructionSet Settled;
};

} // namespace

static bool overwrites(const MachineInstr &MI) {
  return !MI.isInlineAsm() && MI.getNumOperands() > 1 &&
         MI.isRegTiedToDefOperand(1);
}

static bool commutes(const MachineInstr &MI) {
  return MI.isCommutable() && MI.getOperand(2).getReg().isVirtual();
}

static void commute(MachineInstr &MI) {
  Register Left = MI.getOperand(1).getReg();
  MI.getOperand(1).setReg(MI.getOperand(2).getReg());
  MI.getOperand(2).setReg(Left);
}

//===----------------------------------------------------------------------===//
// The order of instructions
//===----------------------------------------------------------------------===//

static bool mustStayInOrder(const MachineInstr &A, const MachineInstr &B) {
  if (!A.mayLoadOrStore() || !B.mayLoadOrStore())
    return false;
  if (A.hasOrderedMemoryRef() || B.hasOrderedMemoryRef())
    return true;
  if (!A.mayStore() && !B.mayStore())
    return false;
  const MachineOperand &BaseA = A.getOperand(1), &BaseB = B.getOperand(1);
  if (!BaseA.isIdenticalTo(BaseB) || !A.getOperand(2).isImm() ||
      !B.getOperand(2).isImm())
    return !BaseA.isFI() || !BaseB.isFI();
  int64_t Distance = B.getOperand(2).getImm() - A.getOperand(2).getImm();
  return std::abs(Distance) <
         SBF::getAccessBits((Distance > 0 ? A : B).getOpcode()) / 8;
}

Run::Run(ArrayRef<MachineInstr *> Instructions, const RegisterSet &LiveBelow,
         unsigned Bystanders, const InstructionSet &Settled) {
  DenseMap<Register, unsigned> Numbers;
  DenseMap<unsigned, unsigned> Definers;
  auto GetNumber = [&](const MachineOperand &Operand) {
    auto [Entry, IsNew] = Numbers.try_emplace(Operand.getReg(), Numbers.size());
    if (IsNew) {
      LiveOut.push_back(LiveBelow.contains(Operand.getReg()));
      Readers.emplace_back();
    }
    return Entry->second;
  };
  for (auto [Index, MI] : enumerate(Instructions)) {
    Node &N = Nodes.emplace_back(Node{MI});
    auto Follow = [&](unsigned Earlier) {
      N.Ancestors |= Nodes[Earlier].Ancestors;
      N.Ancestors.set(Earlier);
    };
    for (const MachineOperand &Use : MI->all_uses()) {
      if (!Use.getReg().isVirtual() || is_contained(N.Operands, GetNumber(Use)))
        continue;
      unsigned Value = N.Operands.emplace_back(GetNumber(Use));
      Readers[Value].push_back(Index);
      if (Use.isTied() || (commutes(*MI) && !Settled.contains(MI)))
        N.Victims.push_back(Value);
      if (auto Definer = Definers.find(Value); Definer != Definers.end())
        Follow(Definer->second);
    }
    if (MI->getNumExplicitDefs())
      Definers[N.Result = GetNumber(MI->getOperand(0))] = Index;
    for (unsigned Earlier = Index; Earlier--;) {
      if (!N.Ancestors[Earlier] && mustStayInOrder(*Nodes[Earlier].MI, *MI))
        Follow(Earlier);
      Nodes[Earlier].Descendants[Index] = N.Ancestors[Earlier];
    }
  }
  Others = Bystanders + LiveBelow.size() - LiveOut.count();
}

int Run::getPressureChange(const Node &N, const BitVector &Live) const {
  return count_if(N.Operands, [&](unsigned Value) { return !Live[Value]; }) -
         (N.Result >= 0 && Live[N.Result]);
}

/// Whether placing this node next takes from another the chance to be the last
/// reader of what it overwrites.
bool Run::forcesCopy(unsigned Index, const BitVector &Live,
                     const NodeSet &Left) const {
  const Node &N = Nodes[Index];
  auto IsOnlyVictim = [&](unsigned Value, const Node &Reader) {
    return is_contained(Reader.Victims, Value) &&
           all_of(Reader.Victims, [&](unsigned Other) {
             return Other == Value || Live[Other];
           });
  };
  return any_of(N.Operands, [&](unsigned Value) {
    return !Live[Value] && !IsOnlyVictim(Value, N) &&
           any_of(Readers[Value], [&](unsigned Reader) {
             return Reader != Index && Left[Reader] && !N.Ancestors[Reader] &&
                    IsOnlyVictim(Value, Nodes[Reader]);
           });
  });
}

void Run::place(const Node &N, BitVector &Live) const {
  if (N.Result >= 0)
    Live.reset(N.Result);
  for (unsigned Value : N.Operands)
    Live.set(Value);
}

Run::Order Run::schedule(int CopyWeight) const {
  Order Result;
  BitVector Live = LiveOut;
  NodeSet Left = ~NodeSet() >> (MaxRun - Nodes.size());
  while (Left.any()) {
    std::optional<std::pair<int, unsigned>> Best;
    for (unsigned Index = Nodes.size(); Index--;) {
      if (!Left[Index] || (Nodes[Index].Descendants & Left).any())
        continue;
      // Among steps that raise the pressure, the source knows best.
      int Score = 2 * std::min(getPressureChange(Nodes[Index], Live), 1) +
                  CopyWeight * forcesCopy(Index, Live, Left);
      if (!Best || Score < Best->first)
        Best = {Score, Index};
    }
    place(Nodes[Best->second], Live);
    Left.reset(Best->second);
    Result.push_back(Best->second);
  }
  return Result;
}

/// The instructions that allocation would add, then the peak of live values.
std::pair<int, int> Run::getCost(const Order &Candidate) const {
  BitVector Live = LiveOut;
  int Copies = 0, Pressure = Others + Live.count(), Peak = Pressure;
  for (unsigned Index : Candidate) {
    const Node &N = Nodes[Index];
    Copies += !N.Victims.empty() &&
              all_of(N.Victims, [&](unsigned Value) { return Live[Value]; });
    Peak = std::max(Peak, Pressure += getPressureChange(N, Live));
    place(N, Live);
  }
  int Spills = std::max<int>(0, Peak - SBF::GPRRegClass.getNumRegs());
  return {Copies + 2 * Spills, Peak};
}

/// Debug values travel with the instruction before them.
static void moveBefore(MachineInstr &MI, MachineBasicBlock::iterator Place) {
  MachineBasicBlock &Block = *MI.getParent();
  MachineBasicBlock::iterator Start = MI, End = std::next(Start);
  while (End != Block.end() && End->isDebugInstr())
    ++End;
  if (Place != Start && Place != End)
    Block.splice(Place, &Block, Start, End);
}

void Run::reorder() {
  Order Best(reverse(seq<unsigned>(Nodes.size())));
  for (int CopyWeight : {1, 5})
    if (Order Candidate = schedule(CopyWeight);
        getCost(Candidate) < getCost(Best))
      Best = std::move(Candidate);
  MachineBasicBlock::iterator Place =
      next_nodbg(MachineBasicBlock::iterator(Nodes.back().MI),
                 Nodes.back().MI->getParent()->end());
  for (unsigned Index : Best) {
    moveBefore(*Nodes[Index].MI, Place);
    Place = Nodes[Index].MI;
  }
}

/// A division may move too: within a run, nothing shows when it faults.
static bool isMovable(const MachineInstr &MI) {
  bool IsDivision = MI.hasUnmodeledSideEffects() && overwrites(MI);
  return !MI.isPHI() && !MI.isTerminator() && !MI.isCall() &&
         !MI.isPosition() && !MI.isInlineAsm() &&
         (IsDivision || !MI.hasUnmodeledSideEffects()) &&
         none_of(MI.operands(), [](const MachineOperand &Operand) {
           return Operand.isReg() && Operand.getReg().isPhysical() &&
                  Operand.getReg() != SBF::R10;
         });
}

/// Moves constants and addresses down to their first use, past calls too.
static void delayCheapValues(MachineBasicBlock &Block) {
  DenseMap<Register, MachineInstr *> FirstUses;
  RegisterSet Anchored;
  for (MachineInstr &MI : make_early_inc_range(reverse(Block))) {
    if (MI.isDebugInstr() || MI.isPHI())
      continue;
    if (!SBF::isCheapToDelay(MI)) {
      for (const MachineOperand &Use : MI.all_uses())
        FirstUses[Use.getReg()] = &MI;
      continue;
    }
    // Its place among the others is not known any more, so its operand stays
    // put.
    for (const MachineOperand &Use : MI.all_uses())
      Anchored.insert(Use.getReg());
    if (Anchored.contains(MI.getOperand(0).getReg()))
      continue;
    MachineInstr *User = FirstUses.lookup(MI.getOperand(0).getReg());
    moveBefore(MI, User && !User->isTerminator() ? User
                                                 : Block.getFirstTerminator());
  }
}

static void stepBackward(const MachineInstr &MI, RegisterSet &Live) {
  for (const MachineOperand &Def : MI.all_defs())
    Live.erase(Def.getReg());
  for (const MachineOperand &Use : MI.all_uses())
    if (Use.getReg().isVirtual())
      Live.insert(Use.getReg());
}

/// Those that the block mentions, by the flags from LiveVariables.
static RegisterSet getLiveOuts(const MachineBasicBlock &Block) {
  RegisterSet Live, Ended;
  for (const MachineInstr &MI :
       instructionsWithoutDebug(Block.begin(), Block.end()))
    for (const MachineOperand &Operand : MI.operands())
      if (Operand.isReg() && Operand.getReg().isVirtual() &&
          (Operand.isDef() || !MI.isPHI()))
        (Operand.isKill() || Operand.isDead() ? Ended : Live)
            .insert(Operand.getReg());
  set_subtract(Live, Ended);
  return Live;
}

void SBFSchedule::scheduleBlock(MachineBasicBlock &Block,
                                const RegisterSet &LiveOut,
                                unsigned Bystanders) {
  delayCheapValues(Block);
  auto GetCode = [&] {
    return to_vector(make_pointer_range(
        instructionsWithoutDebug(Block.getFirstNonPHI(), Block.end())));
  };

  RegisterSet Live = LiveOut;
  SmallVector<MachineInstr *> Code = GetCode();
  for (ArrayRef<MachineInstr *> Rest = Code; !Rest.empty();) {
    size_t Length = 0;
    while (Length < std::min<size_t>(MaxRun, Rest.size()) &&
           isMovable(*Rest.rbegin()[Length]))
      ++Length;
    if (Length > 1)
      Run(Rest.take_back(Length), Live, Bystanders, Settled).reorder();
    for (Length = std::max<size_t>(Length, 1); Length; --Length)
      stepBackward(*Rest.consume_back(), Live);
  }

  // Of two operands, overwrite one that is not needed again.
  Live = LiveOut;
  Code = GetCode();
  for (MachineInstr *MI : reverse(Code)) {
    if (commutes(*MI) && Live.contains(MI->getOperand(1).getReg()) &&
        !Live.contains(MI->getOperand(2).getReg()))
      commute(*MI);
    stepBackward(*MI, Live);
  }
}

//===----------------------------------------------------------------------===//
// The order of operands
//===----------------------------------------------------------------------===//

/// Commutes so that `Value` is computed in the register of a goal, if a chain
/// of operations leads from one to it.
bool SBFSchedule::tieTo(Register Value, function_ref<bool(Register)> IsGoal,
                        int &Budget) {
  if (IsGoal(Value))
    return true;
  MachineInstr *Def = Value.isVirtual() ? MRI->getVRegDef(Value) : nullptr;
  if (!Def || --Budget < 0)
    return false;
  if (Def->isCopy())
    return tieTo(Def->getOperand(1).getReg(), IsGoal, Budget);
  if (Def->isPHI())
    return any_of(Def->all_uses(), [&](const MachineOperand &Incoming) {
      int Share = Budget / 2;
      return tieTo(Incoming.getReg(), IsGoal, Share);
    });
  if (!overwrites(*Def))
    return false;
  if (!tieTo(Def->getOperand(1).getReg(), IsGoal, Budget)) {
    if (!commutes(*Def) || Settled.contains(Def) ||
        !tieTo(Def->getOperand(2).getReg(), IsGoal, Budget))
      return false;
    if (!Settled.contains(Def))
      commute(*Def);
  }
  Settled.insert(Def);
  return true;
}

/// A phi is free if its values share a register, and so is an argument or a
/// result that is computed where it has to be.
void SBFSchedule::settleOperands(MachineInstr &MI) {
  if (!MI.isPHI() && !(MI.isCopy() && MI.getOperand(0).getReg().isPhysical()))
    return;
  constexpr unsigned MaxIncoming = 8;
  if (MI.getNumOperands() > 2 * MaxIncoming)
    return;
  for (const MachineOperand &Incoming : MI.all_uses()) {
    int Budget = 48;
    tieTo(
        Incoming.getReg(),
        [&](Register Reg) {
          return Reg != Incoming.getReg() &&
                 any_of(MI.operands(), [&](const MachineOperand &Other) {
                   return Other.isReg() && Other.getReg() == Reg;
                 });
        },
        Budget);
  }
}

bool SBFSchedule::runOnMachineFunction(MachineFunction &MF) {
  MRI = &MF.getRegInfo();
  LiveVariables &Liveness = getAnalysis<LiveVariablesWrapperPass>().getLV();
  std::vector<unsigned> LiveThrough(MF.getNumBlockIDs());
  for (unsigned Index = 0; Index != MRI->getNumVirtRegs(); ++Index)
    for (unsigned Block :
         Liveness.getVarInfo(Register::index2VirtReg(Index)).AliveBlocks)
      ++LiveThrough[Block];
  std::vector<RegisterSet> LiveOuts(MF.getNumBlockIDs());
  for (MachineBasicBlock &Block : MF) {
    RegisterSet &Live = LiveOuts[Block.getNumber()] = getLiveOuts(Block);
    // What the block mentions is counted in `Live`.
    LiveThrough[Block.getNumber()] -= count_if(Live, [&](Register Reg) {
      return Liveness.getVarInfo(Reg).AliveBlocks.test(Block.getNumber());
    });
  }
  for (unsigned Index = 0; Index != MRI->getNumVirtRegs(); ++Index)
    MRI->clearKillFlags(Register::index2VirtReg(Index));

  Settled.clear();
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      settleOperands(MI);
  for (MachineBasicBlock &Block : MF)
    scheduleBlock(Block, LiveOuts[Block.getNumber()],
                  LiveThrough[Block.getNumber()]);
  return true;
}

SBF_DEFINE_PASS(SBFSchedule, "sbf-schedule", "SBF scheduling")

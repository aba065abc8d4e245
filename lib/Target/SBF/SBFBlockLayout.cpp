//===- SBFBlockLayout.cpp - Orders blocks so that few jumps run -----------===//
//
// A conditional jump costs the same taken or not, so the only cost of a layout
// is the `ja` instructions that it executes. Blocks are chained greedily by how
// many of those an edge saves; a `ja` that remains is then replaced by a copy
// of its target, where that is short.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;

namespace {

/// Where a block goes, whatever the layout.
struct Exits {
  MachineBasicBlock *Taken = nullptr;
  /// The only successor, if there is no condition.
  MachineBasicBlock *Otherwise = nullptr;
  SmallVector<MachineOperand, 3> Condition;
  DebugLoc Loc;
};

class SBFBlockLayout : public MachineFunctionPass {
public:
  static inline char ID = 0;
  SBFBlockLayout() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  Exits removeJumps(MachineBasicBlock &Block) const;
  void insertJumps(MachineBasicBlock &Block, Exits Ways) const;
  uint64_t getFrequency(MachineBasicBlock &From, MachineBasicBlock *To) const;
  bool isWorthCopying(const MachineBasicBlock &Block, uint64_t Frequency) const;
  void mergeTwins(MachineFunction &MF);
  void reorder(MachineFunction &MF) const;
  void copyTarget(MachineBasicBlock &Block, uint64_t Frequency);

  const SBFInstrInfo *TII = nullptr;
  const MachineBlockFrequencyInfo *Frequencies = nullptr;
  /// By block number.
  std::vector<Exits> AllExits;
};

} // namespace

Exits SBFBlockLayout::removeJumps(MachineBasicBlock &Block) const {
  Exits Ways;
  if (Block.succ_empty())
    return Ways;
  TII->analyzeBranch(Block, Ways.Taken, Ways.Otherwise, Ways.Condition, false);
  Ways.Loc = Block.findBranchDebugLoc();
  if (Ways.Condition.empty())
    Ways.Otherwise = std::exchange(Ways.Taken, nullptr);
  if (!Ways.Otherwise)
    Ways.Otherwise = Block.getNextNode();
  if (Ways.Taken == Ways.Otherwise)
    Ways.Taken = nullptr;
  TII->removeBranch(Block);
  return Ways;
}

/// Where neither successor comes next, `Otherwise` pays for the `ja`.
void SBFBlockLayout::insertJumps(MachineBasicBlock &Block, Exits Ways) const {
  if (Ways.Taken && Ways.Taken == Block.getNextNode() &&
      !TII->reverseBranchCondition(Ways.Condition))
    std::swap(Ways.Taken, Ways.Otherwise);
  if (Ways.Taken)
    TII->insertBranch(Block, Ways.Taken, nullptr, Ways.Condition, Ways.Loc);
  if (Ways.Otherwise && Ways.Otherwise != Block.getNextNode())
    TII->insertBranch(Block, Ways.Otherwise, nullptr, {}, Ways.Loc);
}

uint64_t SBFBlockLayout::getFrequency(MachineBasicBlock &From,
                                      MachineBasicBlock *To) const {
  return (Frequencies->getBlockFreq(&From) *
          Frequencies->getMBPI()->getEdgeProbability(&From, To))
      .getFrequency();
}

/// Whether a copy of the block, in place of a jump that runs this often, is
/// worth its size.
bool SBFBlockLayout::isWorthCopying(const MachineBasicBlock &Block,
                                    uint64_t Frequency) const {
  bool IsHot = Frequency >= Frequencies->getEntryFreq().getFrequency() / 8;
  unsigned Slots = IsHot ? 6 : 2;
  if (Block.getParent()->getFunction().hasOptSize())
    Slots = 1;
  int Budget = Slots * SBF::SlotSize;
  for (const MachineInstr &MI : Block) {
    Budget -= TII->getInstSizeInBytes(MI);
    if (MI.isInlineAsm() || Budget < 0)
      return false;
  }
  return true;
}

static void erase(MachineBasicBlock &Block) {
  while (!Block.succ_empty())
    Block.removeSuccessor(Block.succ_begin());
  Block.eraseFromParent();
}

static auto getCode(const MachineBasicBlock &Block) {
  return instructionsWithoutDebug(Block.begin(), Block.end());
}

static bool isSameInstruction(const MachineInstr &A, const MachineInstr &B) {
  auto IsUndef = [](const MachineOperand &Operand) {
    return Operand.isUndef();
  };
  return A.isIdenticalTo(B, MachineInstr::CheckKillDead) &&
         none_of(A.all_uses(), IsUndef) && none_of(B.all_uses(), IsUndef);
}

static bool haveSameCode(const MachineBasicBlock &A,
                         const MachineBasicBlock &B) {
  auto Ours = getCode(A), Theirs = getCode(B);
  return std::equal(Ours.begin(), Ours.end(), Theirs.begin(), Theirs.end(),
                    isSameInstruction);
}

/// Leaves one of each set of blocks that do the same and go to the same place.
void SBFBlockLayout::mergeTwins(MachineFunction &MF) {
  std::unordered_map<size_t, MachineBasicBlock *> Seen;
  for (MachineBasicBlock *Block : to_vector(post_order(&MF))) {
    const Exits &Ways = AllExits[Block->getNumber()];
    if (Ways.Taken || Block->isEntryBlock())
      continue;
    hash_code Hash = hash_value(Ways.Otherwise);
    for (const MachineInstr &MI : getCode(*Block))
      Hash = hash_combine(Hash, MachineInstrExpressionTrait::getHashValue(&MI));
    MachineBasicBlock *Twin = Seen.try_emplace(Hash, Block).first->second;
    if (Twin == Block ||
        AllExits[Twin->getNumber()].Otherwise != Ways.Otherwise ||
        !haveSameCode(*Block, *Twin))
      continue;

    for (auto [Dropped, Kept] :
         zip(getCode(*Block),
             instructionsWithoutDebug(Twin->begin(), Twin->end())))
      Kept.cloneMergedMemRefs(MF, {&Kept, &Dropped});
    for (MachineBasicBlock *From : to_vector(Block->predecessors())) {
      Exits &Theirs = AllExits[From->getNumber()];
      for (MachineBasicBlock **Way : {&Theirs.Taken, &Theirs.Otherwise})
        if (*Way == Block)
          *Way = Twin;
      if (Theirs.Taken == Theirs.Otherwise)
        Theirs.Taken = nullptr;
      From->replaceSuccessor(Block, Twin);
    }
    erase(*Block);
  }
}

void SBFBlockLayout::reorder(MachineFunction &MF) const {
  struct Edge {
    /// The jumps saved, then a tie-break.
    std::pair<uint64_t, uint64_t> Gain;
    MachineBasicBlock *From, *To;
  };
  std::vector<Edge> Edges;
  for (MachineBasicBlock &Block : MF) {
    Exits Ways = AllExits[Block.getNumber()];
    if (!Ways.Otherwise)
      continue;
    // Either successor spares the `ja` on the colder edge, unless that edge
    // leads to a return that can be copied.
    uint64_t Saved = getFrequency(Block, Ways.Otherwise);
    if (Ways.Otherwise->isReturnBlock() &&
        isWorthCopying(*Ways.Otherwise, Saved))
      Saved = 0;
    auto Add = [&](MachineBasicBlock *To) {
      // A block with one predecessor is no use to any other.
      uint64_t Rank = To->pred_size() == 1 ? getFrequency(Block, To) + 1 : 0;
      Edges.push_back({{Saved, Rank}, &Block, To});
    };
    if (Ways.Taken && !TII->reverseBranchCondition(Ways.Condition))
      Add(Ways.Taken);
    Add(Ways.Otherwise);
  }
  stable_sort(Edges,
              [](const Edge &A, const Edge &B) { return A.Gain > B.Gain; });

  std::vector<MachineBasicBlock *> Next(MF.getNumBlockIDs());
  BitVector Follows(MF.getNumBlockIDs());
  // For the first block of a chain its last, and the reverse.
  auto OtherEnd = to_vector(seq<unsigned>(MF.getNumBlockIDs()));
  for (const Edge &E : Edges) {
    unsigned From = E.From->getNumber(), To = E.To->getNumber();
    if (Next[From] || Follows[To] || E.To->isEntryBlock() ||
        OtherEnd[From] == To)
      continue;
    Next[From] = E.To;
    Follows.set(To);
    unsigned First = OtherEnd[From], Last = OtherEnd[To];
    OtherEnd[First] = Last;
    OtherEnd[Last] = First;
  }
  for (MachineBasicBlock *Head : to_vector(make_pointer_range(MF)))
    if (!Follows[Head->getNumber()])
      for (MachineBasicBlock *Block = Head; Block;
           Block = Next[Block->getNumber()])
        MF.splice(MF.end(), Block);
}

/// Replaces the `ja` that ends `Block`, if the copy needs no `ja` of its own.
void SBFBlockLayout::copyTarget(MachineBasicBlock &Block, uint64_t Frequency) {
  if (Block.empty() || Block.back().getOpcode() != SBF::JA)
    return;
  MachineBasicBlock *Target = Block.back().getOperand(0).getMBB();
  Exits Ways = AllExits[Target->getNumber()];
  if (Ways.Taken == Block.getNextNode() && Ways.Taken &&
      !TII->reverseBranchCondition(Ways.Condition))
    std::swap(Ways.Taken, Ways.Otherwise);
  bool Continues = Ways.Otherwise && Ways.Otherwise == Block.getNextNode();
  // In a loop, it is enough that the copy's own `ja` is on the colder edge.
  Continues |= Ways.Taken &&
               Frequency > Frequencies->getEntryFreq().getFrequency() &&
               Frequencies->getMBPI()->getEdgeProbability(Target, Ways.Taken) >
                   BranchProbability(3, 5);
  if (Target == &Block || !(Continues || Target->isReturnBlock()) ||
      !isWorthCopying(*Target, Frequency))
    return;

  MachineFunction &MF = *Block.getParent();
  MachineBasicBlock *Copy = MF.CreateMachineBasicBlock(Target->getBasicBlock());
  MF.insert(std::next(Block.getIterator()), Copy);
  Block.back().eraseFromParent();
  Block.replaceSuccessor(Target, Copy);
  AllExits[Block.getNumber()].Otherwise = Copy;
  for (const auto &LiveIn : Target->liveins())
    Copy->addLiveIn(LiveIn);
  for (auto Successor = Target->succ_begin(); Successor != Target->succ_end();
       ++Successor)
    Copy->copySuccessor(Target, Successor);
  for (MachineInstr &MI : *Target)
    if (!MI.isBranch())
      TII->duplicate(*Copy, Copy->end(), MI);
  insertJumps(*Copy, Ways);
}

bool SBFBlockLayout::runOnMachineFunction(MachineFunction &MF) {
  TII = MF.getSubtarget<SBFSubtarget>().getInstrInfo();
  Frequencies = &getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI();
  AllExits.assign(MF.getNumBlockIDs(), {});
  for (MachineBasicBlock &Block : MF) {
    Exits &Ways = AllExits[Block.getNumber()] = removeJumps(Block);
    if (Ways.Taken &&
        getFrequency(Block, Ways.Taken) < getFrequency(Block, Ways.Otherwise) &&
        !TII->reverseBranchCondition(Ways.Condition))
      std::swap(Ways.Taken, Ways.Otherwise);
  }
  mergeTwins(MF);
  reorder(MF);

  SmallVector<std::pair<MachineBasicBlock *, uint64_t>> Jumpers;
  for (MachineBasicBlock &Block : MF) {
    const Exits &Ways = AllExits[Block.getNumber()];
    insertJumps(Block, Ways);
    if (Ways.Otherwise)
      Jumpers.emplace_back(&Block, getFrequency(Block, Ways.Otherwise));
  }
  for (auto [Block, Frequency] : Jumpers)
    copyTarget(*Block, Frequency);
  for (MachineBasicBlock &Block : make_early_inc_range(drop_begin(MF)))
    if (Block.pred_empty())
      erase(Block);
  return true;
}

SBF_DEFINE_PASS(SBFBlockLayout, "sbf-block-layout", "SBF block layout")

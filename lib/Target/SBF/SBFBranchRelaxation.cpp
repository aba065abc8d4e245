//===- SBFBranchRelaxation.cpp - Bridges jumps that do not reach ----------===//
//
// A jump reaches 32767 slots and there is no longer one, so a far jump goes to
// a hop, a block with one `ja`, and that to the next. Jumps to the same place
// share hops. LLVM's own relaxation needs an indirect jump.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace {

class SBFBranchRelaxation : public MachineFunctionPass {
public:
  static inline char ID = 0;
  SBFBranchRelaxation() : MachineFunctionPass(ID) {}
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  int64_t countSlots(const MachineInstr &MI) const {
    return divideCeil(TII->getInstSizeInBytes(MI), SBF::SlotSize);
  }
  int64_t measure(MachineFunction &MF);
  void splitLongBlocks(MachineFunction &MF) const;
  MachineBasicBlock *getHop(int64_t From, MachineBasicBlock *Target);
  bool relaxOnce(MachineFunction &MF);

  const SBFInstrInfo *TII = nullptr;
  /// In slots. Hops made in this round are placed only roughly.
  DenseMap<MachineBasicBlock *, int64_t> Starts;
  /// For each stretch of code, the block after which its hops go.
  std::vector<std::pair<MachineBasicBlock *, int64_t>> Sites;
  DenseMap<MachineBasicBlock *, SmallVector<MachineBasicBlock *>> HopsTo;
};

} // namespace

static constexpr int64_t Stretch = 2048;
/// Short of the full reach, to leave room for later hops in between.
static constexpr int64_t Stride = 12 * Stretch;

/// Returns the length of the function.
int64_t SBFBranchRelaxation::measure(MachineFunction &MF) {
  Starts.clear();
  Sites.clear();
  int64_t Position = 0;
  for (MachineBasicBlock &Block : MF) {
    Starts[&Block] = Position;
    for (const MachineInstr &MI : Block)
      Position += countSlots(MI);
    // Code that falls through a site has to jump over the hops.
    size_t Index = Position / Stretch;
    if (Sites.size() <= Index)
      Sites.resize(Index + 1, {&Block, Position});
    else if (!SBF::fallsThrough(Block) &&
             SBF::fallsThrough(*Sites[Index].first))
      Sites[Index] = {&Block, Position};
  }
  return Position;
}

void SBFBranchRelaxation::splitLongBlocks(MachineFunction &MF) const {
  for (MachineBasicBlock &Block : make_early_inc_range(MF)) {
    SmallVector<MachineInstr *> Cuts;
    int64_t Length = 0;
    for (MachineInstr &MI :
         make_range(Block.begin(), Block.getFirstTerminator())) {
      Length += countSlots(MI);
      if (Length >= Stretch) {
        Cuts.push_back(&MI);
        Length = 0;
      }
    }
    for (MachineInstr *Cut : reverse(Cuts))
      Block.splitAt(*Cut, /*UpdateLiveIns=*/false);
  }
}

/// A hop that a jump at `From` reaches, and that is well on the way to
/// `Target`.
MachineBasicBlock *SBFBranchRelaxation::getHop(int64_t From,
                                               MachineBasicBlock *Target) {
  int64_t Direction = Starts[Target] > From ? 1 : -1;
  for (MachineBasicBlock *Hop : HopsTo[Target]) {
    int64_t Progress = (Starts[Hop] - From) * Direction;
    if (Progress > Stride / 3 && Progress <= Stride + 2 * Stretch)
      return Hop;
  }

  auto [Site, Position] = Sites[(From + Direction * Stride) / Stretch];
  MachineFunction &MF = *Site->getParent();
  if (SBF::fallsThrough(*Site))
    TII->insertBranch(*Site, Site->getNextNode(), nullptr, {}, DebugLoc());
  MachineBasicBlock *Hop = MF.CreateMachineBasicBlock();
  MF.insert(std::next(Site->getIterator()), Hop);
  TII->insertBranch(*Hop, Target, nullptr, {}, DebugLoc());
  Hop->addSuccessor(Target, BranchProbability::getOne());
  Starts[Hop] = Position;
  HopsTo[Target].push_back(Hop);
  return Hop;
}

/// Returns whether any jump was too far.
bool SBFBranchRelaxation::relaxOnce(MachineFunction &MF) {
  measure(MF);
  SmallVector<std::pair<MachineInstr *, int64_t>> FarJumps;
  for (MachineBasicBlock &Block : MF) {
    int64_t Position = Starts[&Block];
    for (MachineInstr &MI : Block) {
      Position += countSlots(MI);
      if (MI.isBranch() &&
          !isInt<16>(Starts[TII->getBranchDestBlock(MI)] - Position))
        FarJumps.emplace_back(&MI, Position);
    }
  }
  for (auto [Jump, Position] : FarJumps) {
    MachineBasicBlock *Target = TII->getBranchDestBlock(*Jump);
    // The other jump of the block may have had the same target.
    if (!isInt<16>(Starts[Target] - Position))
      Jump->getParent()->ReplaceUsesOfBlockWith(Target,
                                                getHop(Position, Target));
  }
  return !FarJumps.empty();
}

bool SBFBranchRelaxation::runOnMachineFunction(MachineFunction &MF) {
  TII = MF.getSubtarget<SBFSubtarget>().getInstrInfo();
  int64_t Length = measure(MF);
  if (isInt<16>(Length))
    return false;
  MF.getRegInfo().invalidateLiveness();
  HopsTo.clear();
  splitLongBlocks(MF);

  // A round takes every jump one stride on. If hops come faster than that, too
  // many different jumps cross one point, and no placement would do.
  for (int64_t Rounds = 16 + 3 * Length / Stride; relaxOnce(MF); --Rounds) {
    if (Rounds == 0 || measure(MF) > 4 * Length) {
      reportUnsupported(
          MF.getFunction(),
          "'" + MF.getName() +
              "' has too many long jumps; split it into smaller functions");
      break;
    }
  }
  return true;
}

SBF_DEFINE_PASS(SBFBranchRelaxation, "sbf-branch-relaxation",
                "SBF branch relaxation")

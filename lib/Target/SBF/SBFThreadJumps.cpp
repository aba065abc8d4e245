//===- SBFThreadJumps.cpp - Skips tests whose outcome is known ------------===//
//
// Runs after allocation, where a block that chose between values has often
// shrunk to nothing but its jumps.
//
//===----------------------------------------------------------------------===//

#include "SBFBitFacts.h"
#include "SBFPasses.h"
#include "SBFRegisterValues.h"
#include "SBFSubtarget.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace {

struct SBFThreadJumps : MachineFunctionPass {
  static inline char ID = 0;
  SBFThreadJumps() : MachineFunctionPass(ID) {}
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

/// Enough for the tree of a switch, and an end to an empty loop.
static constexpr unsigned MaxSteps = 24;

static std::optional<bool> isTaken(const MachineInstr &Jump,
                                   const SBFRegisterValues &Regs) {
  if (Jump.isUnconditionalBranch())
    return true;
  std::optional<SBFValue> LHS = Regs.evaluate(Jump.getOperand(0));
  std::optional<SBFValue> RHS = Regs.evaluate(Jump.getOperand(1));
  if (!LHS || !RHS || LHS->Base || RHS->Base)
    return std::nullopt;
  SBFOperation Op(Jump.getOpcode(), Jump.getMF()->getSubtarget<SBFSubtarget>());
  APInt A = APInt(64, LHS->Offset).trunc(Op.Bits),
        B = APInt(64, RHS->Offset).trunc(Op.Bits);
  if (Op.Kind == SBF::JSET64rr)
    return A.intersects(B);
  return ICmpInst::compare(A, B, SBF::getPredicate(Op.Kind));
}

/// Where the block leads, if it does nothing else and that is known.
static MachineBasicBlock *lookThrough(MachineBasicBlock &Block,
                                      const SBFRegisterValues &Regs) {
  for (MachineInstr &MI :
       instructionsWithoutDebug(Block.begin(), Block.end())) {
    std::optional<bool> Taken =
        MI.isBranch() ? isTaken(MI, Regs) : std::nullopt;
    if (!Taken)
      return nullptr;
    if (*Taken)
      return Block.getParent()
          ->getSubtarget()
          .getInstrInfo()
          ->getBranchDestBlock(MI);
  }
  return Block.getFallThrough();
}

/// Whether the block only returns a constant that is in its register already.
static bool returnsWhatIsThere(const MachineBasicBlock &Block,
                               const SBFRegisterValues &Regs) {
  return Block.isReturnBlock() &&
         all_of(instructionsWithoutDebug(Block.begin(), Block.end()),
                [&](const MachineInstr &MI) {
                  return MI.isReturn() ||
                         (MI.isMoveImmediate() &&
                          Regs.evaluate(MI) ==
                              Regs.get(MI.getOperand(0).getReg()));
                }) &&
         Block.getFirstNonDebugInstr()->isMoveImmediate();
}

/// The values of its register for which the jump of `Block` is taken.
static std::optional<ConstantRange> getTakenRange(MachineBasicBlock &Block) {
  auto Jump = Block.getFirstTerminator();
  if (Jump == Block.end() || !Jump->isConditionalBranch() ||
      !Jump->getOperand(1).isImm() || Block.succ_size() != 2 ||
      *Block.succ_begin() == *Block.succ_rbegin())
    return std::nullopt;
  SBFOperation Op(Jump->getOpcode(),
                  Block.getParent()->getSubtarget<SBFSubtarget>());
  if (Op.Kind == SBF::JSET64rr)
    return std::nullopt;
  return ConstantRange::makeExactICmpRegion(
      SBF::getPredicate(Op.Kind),
      APInt(64, Jump->getOperand(1).getImm()).trunc(Op.Bits));
}

/// Ranges that `Reg` is in at the end of `Block`, by the only way there. The
/// latest comes first.
static SmallVector<ConstantRange> getRanges(MachineBasicBlock *Block,
                                            Register Reg, unsigned Bits) {
  SmallVector<ConstantRange> Ranges;
  for (unsigned Step = 0; Step != MaxSteps; ++Step) {
    for (MachineInstr &MI :
         instructionsWithoutDebug(Block->rbegin(), Block->rend())) {
      if (!MI.modifiesRegister(Reg,
                               MI.getMF()->getSubtarget().getRegisterInfo()))
        continue;
      if (unsigned Width = SBF::getAccessBits(MI.getOpcode()); Width < Bits)
        Ranges.push_back(ConstantRange::getFull(Width).zeroExtend(Bits));
      return Ranges;
    }
    MachineBasicBlock *From = Block->getSinglePredecessor();
    if (!From)
      break;
    std::optional<ConstantRange> Taken = getTakenRange(*From);
    if (Taken && Taken->getBitWidth() == Bits &&
        From->getFirstTerminator()->getOperand(0).getReg() == Reg) {
      bool IsTaken =
          From->getFirstTerminator()->getOperand(2).getMBB() == Block;
      Ranges.push_back(IsTaken ? *Taken : Taken->inverse());
    }
    Block = From;
  }
  return Ranges;
}

/// Removes the jump of `Block` if earlier ones have decided it, as they often
/// have for the last case in the tree of a switch.
static void removeImpliedTest(MachineBasicBlock &Block,
                              const TargetInstrInfo &TII) {
  std::optional<ConstantRange> Taken = getTakenRange(Block);
  if (!Taken)
    return;
  MachineInstr &Jump = *Block.getFirstTerminator();
  // A range has no holes, so bounds must come before the values they exclude.
  unsigned Bits = Taken->getBitWidth();
  ConstantRange Range = ConstantRange::getFull(Bits);
  auto Ranges = getRanges(&Block, Jump.getOperand(0).getReg(), Bits);
  for (const ConstantRange &Known : reverse(Ranges))
    Range = Range.intersectWith(Known);
  MachineBasicBlock *Kept = TII.getBranchDestBlock(Jump);
  MachineBasicBlock *Dropped =
      *Block.succ_begin() == Kept ? *Block.succ_rbegin() : *Block.succ_begin();
  if (Taken->inverse().contains(Range))
    std::swap(Kept, Dropped);
  else if (!Taken->contains(Range))
    return;
  DebugLoc Loc = Jump.getDebugLoc();
  TII.removeBranch(Block);
  TII.insertBranch(Block, Kept, nullptr, {}, Loc);
  Block.removeSuccessor(Dropped, /*NormalizeSuccProbs=*/true);
}

bool SBFThreadJumps::runOnMachineFunction(MachineFunction &MF) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  MachineBasicBlock *BareExit = nullptr;
  auto Order = to_vector(ReversePostOrderTraversal<MachineFunction *>(&MF));
  for (auto [Block, Regs] : zip(Order, SBFRegisterValues::analyze(Order))) {
    for (const MachineInstr &MI : *Block)
      Regs.step(MI);
    for (MachineBasicBlock *First : to_vector(Block->successors())) {
      SBFRegisterValues Arriving = Regs;
      Arriving.follow(*Block, First);
      MachineBasicBlock *Last = First;
      for (unsigned Step = 0; Step != MaxSteps; ++Step) {
        MachineBasicBlock *Next = lookThrough(*Last, Arriving);
        if (!Next)
          break;
        Last = Next;
      }
      if (Last->pred_size() > 1 && returnsWhatIsThere(*Last, Arriving)) {
        if (!BareExit) {
          MF.push_back(BareExit = MF.CreateMachineBasicBlock());
          TII.duplicate(*BareExit, BareExit->end(), Last->back());
        }
        Last = BareExit;
      }
      if (Last == First || Block->isSuccessor(Last))
        continue;
      if (SBF::fallsThrough(*Block))
        TII.insertBranch(*Block, Block->getNextNode(), nullptr, {}, DebugLoc());
      Block->ReplaceUsesOfBlockWith(First, Last);
    }
  }
  // Backwards, so that no test is gone before those that follow from it.
  for (MachineBasicBlock *Block : reverse(Order))
    removeImpliedTest(*Block, TII);
  return true;
}

SBF_DEFINE_PASS(SBFThreadJumps, "sbf-thread-jumps", "SBF jump threading")

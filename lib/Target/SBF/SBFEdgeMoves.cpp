//===- SBFEdgeMoves.cpp - Decides where the moves of a phi run ------------===//
//
// Before selection every edge to a phi gets a block, so that its moves run only
// when the edge is taken. That block may need a `ja`. Once allocation has shown
// how many moves there are, they go ahead of the branch where that is cheaper.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace {

struct SBFSplitEdges : FunctionPass {
  static inline char ID = 0;
  SBFSplitEdges() : FunctionPass(ID) {}
  bool runOnFunction(Function &F) override;
};

struct SBFHoistMoves : MachineFunctionPass {
  static inline char ID = 0;
  SBFHoistMoves() : MachineFunctionPass(ID) {}
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

bool SBFSplitEdges::runOnFunction(Function &F) {
  // Splitting takes time for each predecessor.
  constexpr unsigned MaxPredecessors = 4096;
  if (F.hasOptSize())
    return false;
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    Instruction *Branch = Block->getTerminator();
    for (unsigned Index = 0; Index != Branch->getNumSuccessors(); ++Index)
      if (auto *Phi = dyn_cast<PHINode>(Branch->getSuccessor(Index)->begin());
          Phi && Phi->getNumIncomingValues() <= MaxPredecessors)
        SplitCriticalEdge(Branch, Index,
                          CriticalEdgeSplittingOptions()
                              .setMergeIdenticalEdges()
                              .setKeepOneInputPHIs());
  }
  return true;
}

static auto getBody(MachineBasicBlock &Block) {
  return instructionsWithoutDebug(Block.begin(), Block.getFirstTerminator());
}

static bool isMove(const MachineInstr &MI) {
  return MI.isMoveReg() || MI.isMoveImmediate();
}

/// Empties `Arm` into `Head`, if it has only moves that `Other` does not mind.
static bool hoistMoves(MachineBasicBlock &Head, MachineBasicBlock &Arm,
                       MachineBasicBlock &Other, BranchProbability Odds) {
  if (Arm.pred_size() != 1 || Arm.succ_size() != 1)
    return false;
  // The lone arm of an `if` falls through.
  MachineBasicBlock *Join = *Arm.succ_begin();
  if (Join == &Other || Join->pred_size() == 1)
    return false;
  auto Jump = Head.getFirstTerminator();
  auto Moves = getBody(Arm);
  unsigned Count = 0;
  for (const MachineInstr &MI : Moves) {
    if (!isMove(MI))
      return false;
    Register Dst = MI.getOperand(0).getReg();
    if (Other.isLiveIn(Dst) || Jump->readsRegister(Dst, nullptr))
      return false;
    ++Count;
  }
  // They cost Count there, and Count + 1 here but less often.
  // Even odds are often no odds at all, and the other path the one that counts.
  BranchProbability Even(Count, Count + 1);
  bool IsDiamond = Other.succ_size() == 1 && Other.isSuccessor(Join) &&
                   Other.pred_size() == 1 && all_of(getBody(Other), isMove);
  if (Count == 0 || (IsDiamond ? Odds < Even : Odds <= Even))
    return false;
  for (MachineInstr &MI : make_early_inc_range(Moves))
    MI.moveBefore(&*Jump);
  recomputeLiveIns(Arm);
  recomputeLivenessFlags(Head);
  return true;
}

bool SBFHoistMoves::runOnMachineFunction(MachineFunction &MF) {
  bool Changed = false;
  for (MachineBasicBlock &Head : MF) {
    if (Head.succ_size() != 2)
      continue;
    auto First = Head.succ_begin(), Second = std::next(First);
    Changed |=
        hoistMoves(Head, **First, **Second, Head.getSuccProbability(First)) ||
        hoistMoves(Head, **Second, **First, Head.getSuccProbability(Second));
  }
  return Changed;
}

SBF_DEFINE_PASS(SBFSplitEdges, "sbf-split-edges",
                "SBF splitting of edges to phis")
SBF_DEFINE_PASS(SBFHoistMoves, "sbf-hoist-moves",
                "SBF hoisting of moves on edges")

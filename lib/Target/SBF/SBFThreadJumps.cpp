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
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace {

struct SBFThreadJumps : MachineFunctionPass {
  static inline char ID = 0;
  SBFThreadJumps() : MachineFunctionPass(ID) {}
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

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

bool SBFThreadJumps::runOnMachineFunction(MachineFunction &MF) {
  // Enough for the tree of a switch, and an end to an empty loop.
  constexpr unsigned MaxSteps = 24;
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  auto Order = to_vector(ReversePostOrderTraversal<MachineFunction *>(&MF));
  for (auto [Block, Regs] : zip(Order, SBFRegisterValues::analyze(Order))) {
    for (const MachineInstr &MI : *Block)
      Regs.step(MI);
    for (MachineBasicBlock *First : to_vector(Block->successors())) {
      MachineBasicBlock *Last = First;
      for (unsigned Step = 0; Step != MaxSteps; ++Step) {
        MachineBasicBlock *Next = lookThrough(*Last, Regs);
        if (!Next)
          break;
        Last = Next;
      }
      if (Last == First || Block->isSuccessor(Last))
        continue;
      if (SBF::fallsThrough(*Block))
        TII.insertBranch(*Block, Block->getNextNode(), nullptr, {}, DebugLoc());
      Block->ReplaceUsesOfBlockWith(First, Last);
    }
  }
  return true;
}

SBF_DEFINE_PASS(SBFThreadJumps, "sbf-thread-jumps", "SBF jump threading")

//===- SBFSplitReturns.cpp - Gives each result its own return -------------===//
//
// With one return for all, a constant result is set ahead of the branch that
// leads there, and so on the path that goes on too. Here an unconditional edge
// to a return becomes a return, and the others share one for each constant.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace {

struct SBFSplitReturns : FunctionPass {
  static inline char ID = 0;
  SBFSplitReturns() : FunctionPass(ID) {}
  bool runOnFunction(Function &F) override;
};

} // namespace

/// Whether the block does nothing but choose its result and return it.
static bool onlyReturns(BasicBlock &Block) {
  auto *Return = cast<ReturnInst>(Block.getTerminator());
  return !Block.isEntryBlock() && all_of(Block, [&](Instruction &I) {
    return &I == Return || isa<LifetimeIntrinsic>(I) ||
           (isa<PHINode>(I) && &I == Return->getReturnValue());
  });
}

bool SBFSplitReturns::runOnFunction(Function &F) {
  if (F.getReturnType()->isVoidTy())
    return false;
  SmallVector<BasicBlock *> Work;
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      Work.push_back(&Block);

  DenseMap<Value *, BasicBlock *> SharedReturns;
  while (!Work.empty()) {
    BasicBlock *Block = Work.pop_back_val();
    if (!onlyReturns(*Block))
      continue;
    Instruction *Return = Block->getTerminator();
    auto AddReturn = [&](Value *Result, BasicBlock *To) {
      ReturnInst::Create(F.getContext(), Result, To)
          ->setDebugLoc(Return->getDebugLoc());
    };

    auto *Phi = dyn_cast<PHINode>(&Block->front());
    SmallMapVector<BasicBlock *, Value *, 8> Results;
    if (Phi)
      for (auto [From, Result] : zip(Phi->blocks(), Phi->incoming_values()))
        Results[From] = Result;
    else
      for (BasicBlock *From : predecessors(Block))
        Results[From] = Return->getOperand(0);

    SmallPtrSet<BasicBlock *, 8> Gone;
    for (auto [From, Result] : Results) {
      Instruction *Jump = From->getTerminator();
      if (Jump->getNumSuccessors() == 1) {
        Jump->eraseFromParent();
        AddReturn(Result, From);
        Work.push_back(From);
      } else if (isa<Constant>(Result)) {
        BasicBlock *&Shared = SharedReturns[Result];
        if (!Shared) {
          Shared = BasicBlock::Create(F.getContext(), "", &F);
          AddReturn(Result, Shared);
        }
        Jump->replaceSuccessorWith(Block, Shared);
      } else {
        continue;
      }
      Gone.insert(From);
    }
    if (Phi)
      Phi->removeIncomingValueIf([&](unsigned Index) {
        return Gone.contains(Phi->getIncomingBlock(Index));
      });
    if (pred_empty(Block))
      DeleteDeadBlock(Block);
  }
  return true;
}

SBF_DEFINE_PASS(SBFSplitReturns, "sbf-split-returns", "SBF return splitting")

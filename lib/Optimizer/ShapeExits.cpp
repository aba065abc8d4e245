//===- ShapeExits.cpp - Make error codes free on success ------------------===//

#include "ShapeExits.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// The last edge of the way from `From` through `To` and the blocks that only
/// jump.
static std::pair<BasicBlock *, BasicBlock *> follow(BasicBlock *From,
                                                    BasicBlock *To) {
  for (unsigned Step = 0; Step != 4; ++Step) {
    auto *Jump = dyn_cast<BranchInst>(&To->front());
    if (!Jump || Jump->isConditional())
      break;
    From = std::exchange(To, Jump->getSuccessor(0));
  }
  return {From, To};
}

/// `x == C ? C : x` is `x`.
static bool dropIdleTest(BasicBlock &Block) {
  CmpPredicate Relation;
  Value *Code;
  ConstantInt *Known;
  BasicBlock *IfEqual, *Otherwise;
  if (!match(Block.getTerminator(),
             m_Br(m_ICmp(Relation, m_Value(Code), m_ConstantInt(Known)),
                  IfEqual, Otherwise)) ||
      !ICmpInst::isEquality(Relation) || IfEqual == Otherwise)
    return false;
  if (Relation == ICmpInst::ICMP_NE)
    std::swap(IfEqual, Otherwise);
  auto [EqualFrom, Join] = follow(&Block, IfEqual);
  auto [OtherFrom, OtherJoin] = follow(&Block, Otherwise);
  if (Join != OtherJoin)
    return false;
  for (PHINode &Phi : Join->phis()) {
    Value *Equal = Phi.getIncomingValueForBlock(EqualFrom);
    Value *Other = Phi.getIncomingValueForBlock(OtherFrom);
    if (Equal != Other && (Equal != Known || Other != Code))
      return false;
  }
  IfEqual->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
  ReplaceInstWithInst(Block.getTerminator(), BranchInst::Create(Otherwise));
  return true;
}

static bool sinkChoice(SelectInst &Choice) {
  auto *Phi =
      Choice.hasOneUse() ? dyn_cast<PHINode>(Choice.user_back()) : nullptr;
  BasicBlock *Block = Choice.getParent();
  auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
  if (!Phi || !Branch || !Branch->isConditional() ||
      Phi->getIncomingBlock(*Choice.use_begin()) != Block ||
      !isa<ReturnInst>(Phi->getParent()->getTerminator()) ||
      Branch->getSuccessor(0) == Branch->getSuccessor(1))
    return false;
  BasicBlock *Edge = SplitCriticalEdge(Block, Phi->getParent());
  if (!Edge)
    return false;
  Choice.moveBefore(Edge->getTerminator()->getIterator());
  return true;
}

PreservedAnalyses sbf::ShapeExitsPass::run(Function &F,
                                           FunctionAnalysisManager &) {
  bool Changed = false;
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    Changed |= dropIdleTest(*Block);
    for (Instruction &I : make_early_inc_range(*Block))
      if (auto *Choice = dyn_cast<SelectInst>(&I))
        Changed |= sinkChoice(*Choice);
  }
  if (Changed)
    EliminateUnreachableBlocks(F);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

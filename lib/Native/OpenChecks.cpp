//===- OpenChecks.cpp - Overflow checks that a vector can make ------------===//

#include "OpenChecks.h"

#include "Native/Thunks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace sbf;

static void open(WithOverflowInst &Checked) {
  IRBuilder<> Build(&Checked);
  Value *Left = Checked.getLHS(), *Right = Checked.getRHS();
  Value *Result = Build.CreateBinOp(Checked.getBinaryOp(), Left, Right);
  bool IsSum = Checked.getBinaryOp() == Instruction::Add;
  // Without an overflow, the result moves from `Left` the way that `Right` says.
  Value *Wraps = Build.CreateCmp(
      Checked.isSigned() ? (IsSum ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT)
                         : (IsSum ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT),
      Result, Left);
  if (Checked.isSigned())
    Wraps = Build.CreateXor(Wraps, Build.CreateIsNeg(Right));
  for (User *Each : make_early_inc_range(Checked.users()))
    if (auto *Part = dyn_cast<ExtractValueInst>(Each)) {
      Part->replaceAllUsesWith(Part->getIndices().front() ? Wraps : Result);
      Part->eraseFromParent();
    }
  if (Checked.use_empty())
    Checked.eraseFromParent();
}

PreservedAnalyses OpenChecksPass::run(Function &F,
                                      FunctionAnalysisManager &Analyses) {
  if (F.getName() != ThunkSymbol)
    return PreservedAnalyses::all();
  SmallVector<WithOverflowInst *> Found;
  for (Loop *Items : Analyses.getResult<LoopAnalysis>(F))
    if (Items->isInnermost() && Items->getExitingBlock())
      for (BasicBlock *Code : Items->blocks())
        for (Instruction &Step : *Code)
          if (auto *Checked = dyn_cast<WithOverflowInst>(&Step);
              Checked && Checked->getBinaryOp() != Instruction::Mul &&
              Checked->getLHS()->getType()->getScalarSizeInBits() <= 64)
            Found.push_back(Checked);
  for (WithOverflowInst *Checked : Found)
    open(*Checked);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

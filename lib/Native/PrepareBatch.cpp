//===- PrepareBatch.cpp - Readies a thunk's loop for vectors --------------===//

#include "PrepareBatch.h"

#include "Native/Thunks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace sbf;

/// LLVM does not vectorise its own intrinsics for checked sums.
static void open(WithOverflowInst &Checked) {
  IRBuilder<> Build(&Checked);
  Value *Left = Checked.getLHS(), *Right = Checked.getRHS();
  Value *Result = Build.CreateBinOp(Checked.getBinaryOp(), Left, Right);
  bool IsSum = Checked.getBinaryOp() == Instruction::Add;
  // Without an overflow, the result moves from `Left` the way that `Right`
  // says.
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

/// Moves `Step` to the header with what it is computed from, if that is safe.
static bool hoist(Instruction &Step, const Loop &Items) {
  if (!Items.contains(&Step) || Step.getParent() == Items.getHeader())
    return true;
  if (!Step.hasMetadata(ItemLoad) && !isa<GetElementPtrInst>(Step) &&
      Step.getOpcode() != Instruction::Shl &&
      Step.getOpcode() != Instruction::Mul)
    return false;
  for (Value *Operand : Step.operand_values())
    if (auto *Earlier = dyn_cast<Instruction>(Operand);
        Earlier && !hoist(*Earlier, Items))
      return false;
  Step.moveBefore(Items.getHeader()->getTerminator()->getIterator());
  return true;
}

static void prepare(Loop &Items) {
  SmallVector<Instruction *> Steps;
  for (BasicBlock *Code : Items.blocks())
    append_range(Steps, make_pointer_range(*Code));
  // No lane is this wide, so LLVM would only shuffle scalars in and out.
  if (any_of(Steps, [](Instruction *Step) {
        return isa<BinaryOperator>(Step) &&
               Step->getType()->getScalarSizeInBits() > 64;
      }))
    return addStringMetadataToLoop(&Items, "llvm.loop.isvectorized", 1);

  SmallVector<WithOverflowInst *> Sums;
  for (Instruction *Step : Steps)
    // A load that has sunk below a check would need a mask.
    if (Step->hasMetadata(ItemLoad))
      hoist(*Step, Items);
    else if (auto *Checked = dyn_cast<WithOverflowInst>(Step);
             Checked && Checked->getBinaryOp() != Instruction::Mul)
      Sums.push_back(Checked);
  for (WithOverflowInst *Checked : Sums)
    open(*Checked);
}

PreservedAnalyses PrepareBatchPass::run(Function &F,
                                        FunctionAnalysisManager &Analyses) {
  if (F.getName() != ThunkSymbol)
    return PreservedAnalyses::all();
  for (Loop *Items : Analyses.getResult<LoopAnalysis>(F))
    if (Items->isInnermost() && Items->getExitingBlock())
      prepare(*Items);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

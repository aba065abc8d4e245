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

/// Whether the block does nothing but put its result together and return it.
static bool onlyReturns(BasicBlock &Block) {
  constexpr unsigned MaxInstructions = 16;
  return !Block.isEntryBlock() &&
         hasNItemsOrLess(Block.begin(), Block.end(), MaxInstructions) &&
         all_of(
             Block,
             IsaPred<ReturnInst, LifetimeIntrinsic, PHINode, InsertValueInst>);
}

/// Maps the phis of a block to their values on one edge.
using Choices = SmallDenseMap<Value *, Value *, 4>;

/// `Result` as it is on one edge to `Block`. Without a builder, gives null for
/// what would take an instruction.
static Value *translate(Value *Result, BasicBlock &Block, const Choices &Chosen,
                        IRBuilder<> *Builder) {
  auto *Insert = dyn_cast<InsertValueInst>(Result);
  if (!Insert || Insert->getParent() != &Block)
    return Chosen.lookup_or(Result, Result);
  Value *Whole = translate(Insert->getOperand(0), Block, Chosen, Builder);
  Value *Part = translate(Insert->getOperand(1), Block, Chosen, Builder);
  if (Builder)
    return Builder->CreateInsertValue(Whole, Part, Insert->getIndices());
  return Whole && Part ? ConstantFolder().FoldInsertValue(Whole, Part,
                                                          Insert->getIndices())
                       : nullptr;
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

    SmallMapVector<BasicBlock *, Choices, 8> Edges;
    for (PHINode &Phi : Block->phis())
      for (auto [From, Chosen] : zip(Phi.blocks(), Phi.incoming_values()))
        Edges[From][&Phi] = Chosen;
    for (BasicBlock *From : predecessors(Block))
      Edges.try_emplace(From);

    SmallPtrSet<BasicBlock *, 8> Gone;
    for (auto &[From, Chosen] : Edges) {
      Instruction *Jump = From->getTerminator();
      IRBuilder<> Builder(Jump);
      bool IsOnlyWay = Jump->getNumSuccessors() == 1;
      Value *Result = translate(Return->getOperand(0), *Block, Chosen,
                                IsOnlyWay ? &Builder : nullptr);
      if (IsOnlyWay) {
        Jump->eraseFromParent();
        AddReturn(Result, From);
        Work.push_back(From);
      } else if (isa_and_present<Constant>(Result)) {
        BasicBlock *&Shared = SharedReturns[Result];
        if (!Shared) {
          Shared = BasicBlock::Create(F.getContext(), "", &F);
          AddReturn(Result, Shared);
        }
        Jump->replaceSuccessorWith(Block, Shared);
        SBF::dropIdleBranch(*From);
      } else {
        continue;
      }
      Gone.insert(From);
    }
    for (PHINode &Phi : Block->phis())
      Phi.removeIncomingValueIf(
          [&](unsigned Index) {
            return Gone.contains(Phi.getIncomingBlock(Index));
          },
          /*DeletePHIIfEmpty=*/false);
    if (pred_empty(Block))
      DeleteDeadBlock(Block);
  }
  return true;
}

SBF_DEFINE_PASS(SBFSplitReturns, "sbf-split-returns", "SBF return splitting")

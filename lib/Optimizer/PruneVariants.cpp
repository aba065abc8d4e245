//===- PruneVariants.cpp - Drop the cases that no caller passes -----------===//
//
// A function that serialises an enum has code for every variant, though a
// program may build three of thirty. The tag reaches it through memory, where
// neither constant propagation nor the inliner looks.
//
//===----------------------------------------------------------------------===//

#include "PruneVariants.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

using Tags = SmallSetVector<Constant *, 8>;

/// The constant that `Tag`, a load from a parameter, gives in this call.
static Constant *findPassedTag(const LoadInst &Tag, CallBase &Call,
                               MemorySSA &Memory) {
  const DataLayout &Layout = Tag.getDataLayout();
  int64_t PassedOffset, StoredOffset;
  Value *Passed =
      Call.getArgOperand(cast<Argument>(Tag.getPointerOperand())->getArgNo());
  if (auto *Fixed = dyn_cast<Constant>(Passed))
    return dyn_cast_if_present<ConstantInt>(
        ConstantFoldLoadFromConstPtr(Fixed, Tag.getType(), Layout));
  Value *Base = GetPointerBaseWithConstantOffset(Passed, PassedOffset, Layout);
  MemoryUseOrDef *Access = Memory.getMemoryAccess(&Call);
  if (!Access)
    return nullptr;
  auto *Last =
      dyn_cast<MemoryDef>(Memory.getWalker()->getClobberingMemoryAccess(
          Access->getDefiningAccess(),
          MemoryLocation(Passed, MemoryLocation::get(&Tag).Size)));
  auto *Store =
      Last ? dyn_cast_if_present<StoreInst>(Last->getMemoryInst()) : nullptr;
  // An address that changes in a loop could be stored to in an earlier round.
  if (!Store || !isa<AllocaInst>(Base) ||
      !cast<AllocaInst>(Base)->isStaticAlloca() ||
      GetPointerBaseWithConstantOffset(Store->getPointerOperand(), StoredOffset,
                                       Layout) != Base ||
      StoredOffset != PassedOffset ||
      Store->getValueOperand()->getType() != Tag.getType())
    return nullptr;
  return dyn_cast<ConstantInt>(Store->getValueOperand());
}

/// What `Result` is if `Tag` is `Known`, where nothing else matters.
static Constant *evaluate(Value *Result, const LoadInst &Tag, Constant *Known,
                          unsigned Depth = 6) {
  if (Result == &Tag)
    return Known;
  if (!Depth || !isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(Result))
    return dyn_cast<ConstantInt>(Result);
  auto *Step = cast<Instruction>(Result);
  SmallVector<Constant *, 3> Operands;
  for (Value *Operand : Step->operand_values())
    if (!Operands.emplace_back(evaluate(Operand, Tag, Known, Depth - 1)))
      return nullptr;
  return dyn_cast_if_present<ConstantInt>(
      ConstantFoldInstOperands(Step, Operands, Tag.getDataLayout()));
}

static bool prune(SwitchInst &Switch, const LoadInst &Tag, const Tags &Passed) {
  Tags Reached;
  for (Constant *Known : Passed)
    Reached.insert(evaluate(Switch.getCondition(), Tag, Known));
  if (Reached.contains(nullptr))
    return false;
  SwitchInstProfUpdateWrapper Editor(Switch);
  for (auto Case = Switch.case_begin(); Case != Switch.case_end();) {
    if (Reached.contains(Case->getCaseValue())) {
      ++Case;
      continue;
    }
    Case->getCaseSuccessor()->removePredecessor(Switch.getParent(),
                                                /*KeepOneInputPHIs=*/true);
    Case = Editor.removeCase(Case);
  }
  return true;
}

static bool prune(Function &F, FunctionAnalysisManager &Analyses) {
  SmallVector<SwitchInst *> Switches;
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator()))
      Switches.push_back(Switch);
  if (Switches.empty())
    return false;

  bool Changed = false;
  for (Instruction &Step : instructions(F)) {
    auto *Tag = dyn_cast<LoadInst>(&Step);
    auto *Parameter = Tag && Tag->isSimple()
                          ? dyn_cast<Argument>(Tag->getPointerOperand())
                          : nullptr;
    // Nothing changes what such a parameter points to while the call lasts.
    if (!Parameter || !Parameter->hasNoAliasAttr() ||
        !Parameter->onlyReadsMemory())
      continue;
    Tags Passed;
    for (User *Use : F.users()) {
      auto &Call = *cast<CallBase>(Use);
      Passed.insert(findPassedTag(
          *Tag, Call,
          Analyses.getResult<MemorySSAAnalysis>(*Call.getFunction())
              .getMSSA()));
    }
    if (Passed.contains(nullptr))
      continue;
    for (SwitchInst *Switch : Switches)
      Changed |= prune(*Switch, *Tag, Passed);
    // The analyses of a function that calls itself are out of date now.
    if (Changed)
      break;
  }
  return Changed;
}

PreservedAnalyses sbf::PruneVariantsPass::run(Module &M,
                                              ModuleAnalysisManager &Analyses) {
  FunctionAnalysisManager &Functions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasLocalLinkage() ||
        F.hasAddressTaken(nullptr, false, /*IgnoreAssumeLikeCalls=*/false) ||
        !prune(F, Functions))
      continue;
    removeUnreachableBlocks(F);
    Functions.invalidate(F, PreservedAnalyses::none());
    Changed = true;
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

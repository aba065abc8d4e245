//===- Hoisting.cpp - Moves what rules built out of loops -----------------===//
//
// A hoisted value may be spilled, and reloading it costs as much as one op. So
// only longer computations move here; single ops are left to the back end,
// which knows how many registers are free.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/Hoisting.h"

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "Dialect/Legalize/Transforms/Facts.h"
#include "Dialect/Legalize/Transforms/RuleBook.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace sbf::legalize;

/// Whether `Op` can run earlier, and where it would not have run at all.
static bool isHarmless(Operation *Op) {
  if (isa<LLVM::UDivOp, LLVM::URemOp, LLVM::SDivOp, LLVM::SRemOp>(Op)) {
    std::optional<APInt> Divisor = getConstant(Op->getOperand(1));
    return Divisor && Divisor->isStrictlyPositive();
  }
  return isIntegerOp(Op) && isPure(Op);
}

/// The blocks that every whole round of `Loop` runs, in order.
static SmallVector<Block *> getSpine(CFGLoop &Loop, DominanceInfo &Dominance) {
  SmallVector<Block *> Latches, Spine;
  Loop.getLoopLatches(Latches);
  Block *Last = Latches.front();
  for (Block *Latch : Latches)
    Last = Dominance.findNearestCommonDominator(Last, Latch);
  for (auto *Node = Dominance.getNode(Last); Loop.contains(Node->getBlock());
       Node = Node->getIDom())
    Spine.push_back(Node->getBlock());
  std::reverse(Spine.begin(), Spine.end());
  return Spine;
}

/// The ops to move out of `Loop`, in order.
static SmallVector<Operation *> chooseOps(RuleBook &Book, CFGLoop &Loop,
                                          DominanceInfo &Dominance) {
  // For each invariant op, the CU that a round saves if it moves.
  llvm::MapVector<Operation *, uint64_t> Savings;
  auto IsInvariant = [&](Value V) {
    return !Loop.contains(V.getParentBlock()) ||
           Savings.contains(V.getDefiningOp());
  };
  for (Block *Code : getSpine(Loop, Dominance)) {
    for (Operation &Op : *Code) {
      if (!isHarmless(&Op) || !llvm::all_of(Op.getOperands(), IsInvariant))
        continue;
      uint64_t Saving = Book.getCost(&Op).value_or(0);
      for (Value Operand : Op.getOperands())
        if (Savings.contains(Operand.getDefiningOp()) && hasOneRealUse(Operand))
          Saving += Savings.lookup(Operand.getDefiningOp());
      Savings[&Op] = Saving;
    }
  }

  llvm::DenseSet<Operation *> Needed;
  SmallVector<Operation *> Chosen;
  for (auto [Op, Saving] : llvm::reverse(Savings)) {
    // A comparison is cheapest beside its branch.
    bool Pays = Saving > 1 && !Op->getResult(0).getType().isInteger(1);
    if (!Pays && !Needed.contains(Op))
      continue;
    Chosen.push_back(Op);
    for (Value Operand : Op->getOperands())
      Needed.insert(Operand.getDefiningOp());
  }
  std::reverse(Chosen.begin(), Chosen.end());
  return Chosen;
}

/// The jump by which `Entry` enters its loop. A branch gets one of its own, so
/// that skipping the loop costs nothing more.
static Operation *getJump(BlockOperand &Entry) {
  Operation *Branch = Entry.getOwner();
  if (isa<LLVM::BrOp>(Branch))
    return Branch;
  OpBuilder Build(Branch);
  Build.createBlock(Entry.get());
  MutableOperandRange Passed =
      getPassedValues(Entry).getMutableForwardedOperands();
  Operation *Jump = LLVM::BrOp::create(Build, Branch->getLoc(),
                                       OperandRange(Passed), Entry.get());
  Entry.set(Jump->getBlock());
  Passed.clear();
  return Jump;
}

void sbf::legalize::hoistInvariants(RuleBook &Book, Region &Body) {
  if (Body.hasOneBlock())
    return;
  DominanceInfo Dominance;
  CFGLoopInfo Loops(Dominance.getDomTree(&Body));
  // Outer loops come first, so no loop that is still to come gains a block.
  for (CFGLoop *Loop : Loops.getLoopsInPreorder()) {
    auto Entries = llvm::make_filter_range(
        Loop->getHeader()->getUses(), [&](BlockOperand &Edge) {
          return !Loop->contains(Edge.getOwner()->getBlock());
        });
    if (!llvm::hasSingleElement(Entries) ||
        isa<LLVM::IndirectBrOp>(Entries.begin()->getOwner()))
      continue;
    SmallVector<Operation *> Chosen = chooseOps(Book, *Loop, Dominance);
    if (Chosen.empty())
      continue;
    Operation *Jump = getJump(*Entries.begin());
    for (Operation *Op : Chosen)
      Op->moveBefore(Jump);
  }
}

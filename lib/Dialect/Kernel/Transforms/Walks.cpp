//===- Walks.cpp - Finds the loops over items of variable size ------------===//

#include "Walks.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace sbf::kernel;

static bool isConstant(Value V, int64_t Wanted) {
  auto Constant = V.getDefiningOp<ConstantOp>();
  return Constant && Constant.getValue().trySExtValue() == Wanted;
}

/// The outermost reference that `Part` lies in, but none beyond `Limit`.
static Value findWhole(Value Part, Value Limit = nullptr) {
  while (Part != Limit &&
         isa_and_nonnull<FieldOp, ElementOp, PayloadOp>(Part.getDefiningOp()))
    Part = Part.getDefiningOp()->getOperand(0);
  return Part;
}

/// Whether `Op` may change where `Item` starts.
static bool mayMove(Operation &Op, Value Item) {
  if (!isa<SpliceOp, AssignOp, ChooseOp, ClearOp, CopyOp>(Op))
    return false;
  Value Target = Op.getOperand(isa<ClearOp, CopyOp>(Op) ? 0 : 1);
  if (isFixedSize(cast<RefType>(Target.getType()).getPointee()))
    return false;
  Value Changed = findWhole(Target, Item), Walked = findWhole(Item);
  if (Changed == Item || Changed == Walked)
    return Changed == Walked;
  auto IsKnown = [](Value Whole) {
    return isa_and_nonnull<AllocOp, RefAtOp, TableOp>(Whole.getDefiningOp()) ||
           (!Whole.getDefiningOp() && Whole.getParentBlock()->isEntryBlock());
  };
  // Two accounts, or two parameters, may be the same.
  return !IsKnown(Changed) || !IsKnown(Walked) ||
         !(Changed.getDefiningOp<AllocOp>() || Walked.getDefiningOp<AllocOp>());
}

static bool staysInPlace(Walk &Found, Block *Header) {
  SetVector<Block *> Loop;
  for (cf::BranchOp Latch : Found.Latches)
    Loop.insert(Latch->getBlock());
  for (size_t Next = 0; Next < Loop.size(); ++Next) {
    Block *Each = Loop[Next];
    if (llvm::any_of(*Each,
                     [&](Operation &Op) { return mayMove(Op, Found.Item); }))
      return false;
    if (Each != Header)
      Loop.insert_range(Each->getPredecessors());
  }
  return true;
}

static std::optional<Walk> findWalk(ElementOp Item, DominanceInfo &Dominance) {
  auto Index = dyn_cast<BlockArgument>(Item.getIndex());
  if (!Index || isFixedSize(Item.getType().getPointee()))
    return std::nullopt;
  Block *Header = Index.getOwner();
  if (!Dominance.properlyDominates(Item.getBase().getParentBlock(), Header))
    return std::nullopt;
  Walk Found{Item, {}, {}};
  for (Operation *User : Header->getUsers()) {
    auto Branch = dyn_cast<cf::BranchOp>(User);
    if (!Branch)
      return std::nullopt;
    Value Passed = Branch.getOperand(Index.getArgNumber());
    auto Step = Passed.getDefiningOp<AddOp>();
    if (isConstant(Passed, 0))
      Found.Entries.push_back(Branch);
    else if (Step && Step.getLhs() == Index && isConstant(Step.getRhs(), 1) &&
             Dominance.dominates(Item.getOperation(), User))
      Found.Latches.push_back(Branch);
    else
      return std::nullopt;
  }
  if (Found.Latches.empty() || !staysInPlace(Found, Header))
    return std::nullopt;
  return Found;
}

SmallVector<Walk> sbf::kernel::findWalks(FuncOp Function) {
  DominanceInfo Dominance(Function);
  SmallVector<Walk> Walks;
  for (ElementOp Item : Function.getBody().getOps<ElementOp>())
    if (std::optional<Walk> Found = findWalk(Item, Dominance))
      Walks.push_back(*Found);
  return Walks;
}

//===- Conditions.cpp - Turns boolean logic into branches -----------------===//
//
// The machine has no instruction that makes a value of a comparison, so each
// costs a branch and two moves unless a branch tests it directly. Branching
// also skips the comparisons, and their loads, that the outcome does not need.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "Dialect/Legalize/Transforms/Match.h"

using namespace mlir;
using namespace sbf::legalize;

namespace {

struct Destination {
  Block *To;
  SmallVector<Value> Passed;
};

class TreeSplitter {
public:
  /// `Start` holds the tree, and ends with a branch on its root.
  explicit TreeSplitter(Block *Start);
  void run();

private:
  void split(LLVM::CondBrOp Branch);
  Destination test(Value Condition, LLVM::CondBrOp Branch);
  void sinkInto(Block *To, Block *From);

  SmallVector<LLVM::CondBrOp> Worklist;
  /// The loads that no write follows.
  llvm::DenseSet<Operation *> LateLoads;
};

} // namespace

static bool isLogic(Operation *Op) {
  return isa_and_present<LLVM::AndOp, LLVM::OrOp, LLVM::XOrOp, LLVM::SelectOp>(
             Op) &&
         Op->getResult(0).getType().isInteger(1) &&
         (!isa<LLVM::XOrOp>(Op) ||
          getConstant(Op->getOperand(1)) == APInt(1, 1));
}

/// The op that computes `V`, if it does so only for one user in `Code`.
static Operation *getExclusiveOp(Value V, Block *Code) {
  Operation *Op = V.getDefiningOp();
  return Op && Op->getBlock() == Code && hasOneRealUse(V) ? Op : nullptr;
}

TreeSplitter::TreeSplitter(Block *Start)
    : Worklist{cast<LLVM::CondBrOp>(Start->getTerminator())} {
  for (Operation &Op : llvm::reverse(Start->without_terminator())) {
    auto Load = dyn_cast<LLVM::LoadOp>(Op);
    if (Load && !Load.getVolatile_())
      LateLoads.insert(&Op);
    else if (!isMemoryEffectFree(&Op) && !isDebugRecord(&Op))
      break;
  }
}

/// Moves to `To` whatever `From` computes for it alone.
void TreeSplitter::sinkInto(Block *To, Block *From) {
  SmallVector<Value> Candidates{To->getTerminator()->getOperand(0)};
  while (!Candidates.empty()) {
    Value V = Candidates.pop_back_val();
    Operation *Op = V.getDefiningOp();
    if (!Op || Op->getBlock() != From || Op->getNumResults() != 1 ||
        !Op->getNumOperands() ||
        !(isMemoryEffectFree(Op) || LateLoads.contains(Op)) ||
        !llvm::all_of(getRealUsers(V),
                      [&](Operation *User) { return User->getBlock() == To; }))
      continue;
    eraseDebugUsers(V);
    Op->moveBefore(To, To->begin());
    llvm::append_range(Candidates, Op->getOperands());
  }
}

/// Where to go so as to do what `Branch` would on `Condition`.
Destination TreeSplitter::test(Value Condition, LLVM::CondBrOp Branch) {
  if (std::optional<APInt> Known = getConstant(Condition))
    return {
        Branch->getSuccessor(Known->isZero()),
        Branch.getSuccessorOperands(Known->isZero()).getForwardedOperands()};
  auto *Code = new Block();
  Branch->getParentRegion()->getBlocks().insertAfter(
      Branch->getBlock()->getIterator(), Code);
  LLVM::CondBrOp Copy = Branch.clone();
  Copy.getConditionMutable().set(Condition);
  Code->push_back(Copy);
  Worklist.push_back(Copy);
  return {Code, {}};
}

void TreeSplitter::split(LLVM::CondBrOp Branch) {
  Block *Code = Branch->getBlock();
  Operation *Op = getExclusiveOp(Branch.getCondition(), Code);
  if (!isLogic(Op))
    return;
  // A chain is cut from its end, so that its ops move only once.
  if (isa<LLVM::AndOp, LLVM::OrOp>(Op) &&
      !isLogic(Op->getOperand(0).getDefiningOp()) &&
      isLogic(Op->getOperand(1).getDefiningOp()))
    Op->setOperands({Op->getOperand(1), Op->getOperand(0)});
  size_t FirstNew = Worklist.size();
  Destination True{Branch.getTrueDest(), Branch.getTrueDestOperands()};
  Destination False{Branch.getFalseDest(), Branch.getFalseDestOperands()};
  if (isa<LLVM::AndOp>(Op)) {
    True = test(Op->getOperand(1), Branch);
  } else if (isa<LLVM::OrOp>(Op)) {
    False = test(Op->getOperand(1), Branch);
  } else if (isa<LLVM::XOrOp>(Op)) {
    std::swap(True, False);
  } else {
    False = test(Op->getOperand(2), Branch);
    True = test(Op->getOperand(1), Branch);
  }

  OpBuilder Build(Branch);
  auto New =
      LLVM::CondBrOp::create(Build, Branch.getLoc(), Op->getOperand(0), True.To,
                             True.Passed, False.To, False.Passed);
  // A way out that is rare or usual stays so when there are several.
  if (DenseI32ArrayAttr Weights = Branch.getBranchWeightsAttr()) {
    // Weights are unsigned, and two of them cannot both be zero.
    uint32_t IfTrue = std::max<uint32_t>(Weights[0], 1);
    uint32_t IfFalse = std::max<uint32_t>(Weights[1], 1);
    auto GetWeight = [&](Block *To) -> int32_t {
      return To == Branch.getTrueDest()    ? IfTrue
             : To == Branch.getFalseDest() ? IfFalse
                                           : std::max(IfTrue, IfFalse);
    };
    New.setBranchWeights(ArrayRef{GetWeight(True.To), GetWeight(False.To)});
  }
  Branch.erase();
  eraseDebugUsers(Op->getResult(0));
  Op->erase();
  for (LLVM::CondBrOp Added : llvm::drop_begin(Worklist, FirstNew))
    sinkInto(Added->getBlock(), Code);
  Worklist.push_back(New);
}

void TreeSplitter::run() {
  while (!Worklist.empty())
    split(Worklist.pop_back_val());
}

/// How many comparisons would need no value if `Root` became branches.
static unsigned countComparisons(Operation *Root) {
  unsigned Count = 0;
  SmallVector<Operation *> Worklist{Root};
  while (!Worklist.empty() && Count < 2) {
    for (Value Operand : Worklist.pop_back_val()->getOperands()) {
      Operation *Op = getExclusiveOp(Operand, Root->getBlock());
      if (isLogic(Op))
        Worklist.push_back(Op);
      Count += isa_and_present<LLVM::ICmpOp>(Op);
    }
  }
  return Count;
}

/// Ends the block with a branch on `Root` that passes on true or false.
static void branchOn(Operation *Root) {
  Block *Code = Root->getBlock();
  Block *Rest = Code->splitBlock(Root->getNextNode());
  Value Condition = Root->getResult(0);
  Condition.replaceAllUsesWith(
      Rest->addArgument(Condition.getType(), Root->getLoc()));
  auto Build = OpBuilder::atBlockBegin(&Code->getParent()->front());
  auto Make = [&](int64_t Truth) -> Value {
    return LLVM::ConstantOp::create(Build, Root->getLoc(), Condition.getType(),
                                    APInt(1, Truth));
  };
  Value True = Make(1), False = Make(0);
  Build.setInsertionPointToEnd(Code);
  LLVM::CondBrOp::create(Build, Root->getLoc(), Condition, Rest, True, Rest,
                         False);
}

bool sbf::legalize::branchOnConditions(Region &Body) {
  bool Changed = false;
  for (Block *Code : llvm::to_vector(llvm::make_pointer_range(Body))) {
    SmallVector<Block *> Ends{Code};
    // From the back, so that no op is moved to a new block twice.
    for (Operation *Op = &Code->back(); Op; Op = Op->getPrevNode()) {
      if (!isLogic(Op))
        continue;
      if (Value V = Op->getResult(0); hasOneRealUse(V)) {
        Operation *User = *getRealUsers(V).begin();
        if (User->getBlock() == Code &&
            (isLogic(User) ||
             (isa<LLVM::CondBrOp>(User) && User->getOperand(0) == V)))
          continue;
      }
      if (countComparisons(Op) < 2)
        continue;
      branchOn(Op);
      Ends.push_back(Code->getSuccessor(0));
    }
    for (Block *End : Ends) {
      auto Branch = dyn_cast<LLVM::CondBrOp>(End->getTerminator());
      if (!Branch || !isLogic(getExclusiveOp(Branch.getCondition(), End)))
        continue;
      TreeSplitter(End).run();
      Changed = true;
    }
  }
  return Changed;
}

//===- Threading.cpp - Keeps apart paths that would meet and part again ---===//
//
// An expansion often ends by merging a fast path, on which some word is zero or
// some flag is known, with a slow one, and the next op tests just that. Giving
// the predecessor its own copy of the test removes the test and the moves.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "Dialect/Legalize/Transforms/Facts.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace sbf::legalize;

/// The most ops that are copied for one edge.
constexpr int64_t MaxCopied = 8;
/// The most blocks through which a copied value is followed.
constexpr size_t MaxLiveBlocks = 128;

namespace {

/// Gives each use of a value the original or its copy, whichever reaches it.
class Repair {
public:
  Repair(Value Original, Block *CopyBlock, Value Copy)
      : Original(Original),
        AtEnd{{Original.getParentBlock(), Original}, {CopyBlock, Copy}} {}

  Value getAtEnd(Block *Code) {
    if (Value Known = AtEnd.lookup(Code))
      return Known;
    if (Block *Only = Code->getSinglePredecessor()) {
      Value Incoming = getAtEnd(Only);
      return AtEnd[Code] = Incoming;
    }
    Value Argument = Code->addArgument(Original.getType(), Original.getLoc());
    AtEnd[Code] = Argument;
    for (BlockOperand &Edge : Code->getUses()) {
      Value Incoming = getAtEnd(Edge.getOwner()->getBlock());
      getPassedValues(Edge).append(Incoming);
    }
    return Argument;
  }

private:
  Value Original;
  llvm::SmallDenseMap<Block *, Value, 16> AtEnd;
};

} // namespace

static SmallVector<Value> getDefinedValues(Block *Code) {
  SmallVector<Value> Defined(Code->getArguments());
  for (Operation &Op : *Code)
    llvm::append_range(Defined, Op.getResults());
  return Defined;
}

/// Whether the values of `Code` die soon enough to be repaired cheaply.
static bool hasShortLivedValues(Block *Code) {
  SetVector<Block *> Live;
  Live.insert(Code);
  for (Value V : getDefinedValues(Code))
    for (Operation *User : getRealUsers(V))
      Live.insert(User->getBlock());
  for (size_t I = 1; I != Live.size(); ++I) {
    if (Live.size() > MaxLiveBlocks ||
        llvm::any_of(Live[I]->getUsers(), llvm::IsaPred<LLVM::IndirectBrOp>))
      return false;
    Live.insert_range(Live[I]->getPredecessors());
  }
  return true;
}

/// The number of ops to copy with `Code`, unless it cannot be copied.
static std::optional<int64_t> getCopySize(Block *Code) {
  int64_t Size = 0;
  for (Operation &Op : Code->without_terminator()) {
    if (isDebugRecord(&Op))
      continue;
    if (++Size > MaxCopied ||
        !(isMemoryEffectFree(&Op) || isa<LLVM::LoadOp, LLVM::StoreOp>(Op)))
      return std::nullopt;
  }
  return Size + 1;
}

/// What the edge tells of the values of its block. Returns whether a copy pays.
static bool evaluate(BlockOperand &Edge, FactTable &Known) {
  Block *Code = Edge.get();
  Value Condition = Code->getTerminator()->getOperand(0);
  for (BlockArgument Argument : Code->getArguments()) {
    Value Incoming = getPassedValues(Edge)[Argument.getArgNumber()];
    if (Incoming.getParentBlock() == Code)
      return false;
    if (std::optional<APInt> Constant = getConstant(Incoming))
      Known.set(Argument, Facts(*Constant));
  }
  for (Operation &Op : Code->without_terminator())
    if (isIntegerOp(&Op))
      Known.set(Op.getResult(0), Known.infer(&Op));
  if (Known.findConstant(Condition))
    return true;
  // A comparison that is passed on would have to become a value.
  auto Argument = dyn_cast<BlockArgument>(Condition);
  if (!Argument || Argument.getOwner() != Code)
    return false;
  Operation *Source =
      getPassedValues(Edge)[Argument.getArgNumber()].getDefiningOp();
  return isa_and_present<LLVM::ICmpOp, LLVM::AndOp, LLVM::OrOp, LLVM::SelectOp>(
             Source) &&
         isa<LLVM::BrOp>(Edge.getOwner());
}

static void copyInto(BlockOperand &Edge, const FactTable &Known) {
  Block *Code = Edge.get();
  Region *Body = Code->getParent();
  IRMapping Copies;
  Copies.map(Code->getArguments(),
             getPassedValues(Edge).getForwardedOperands());
  auto *Copy = new Block();
  Body->getBlocks().insertAfter(Edge.getOwner()->getBlock()->getIterator(),
                                Copy);
  getPassedValues(Edge).getMutableForwardedOperands().clear();
  Edge.set(Copy);

  auto Build = OpBuilder::atBlockEnd(Copy);
  for (Operation &Op : Code->without_terminator()) {
    const APInt *Constant =
        Op.getNumResults() == 1 ? Known.findConstant(Op.getResult(0)) : nullptr;
    if (Constant)
      Copies.map(Op.getResult(0),
                 LLVM::ConstantOp::create(Build, Op.getLoc(),
                                          Op.getResult(0).getType(), *Constant)
                     .getResult());
    else if (!isDebugRecord(&Op))
      Build.clone(Op, Copies);
  }
  auto Branch = cast<LLVM::CondBrOp>(Build.clone(Code->back(), Copies));
  if (std::optional<APInt> Taken = getConstant(Branch.getCondition())) {
    makeJump(Build, Branch, *Taken);
    Branch.erase();
  }

  for (Value Original : getDefinedValues(Code)) {
    // Adding operands to a branch moves its others, so users are listed first.
    SetVector<Operation *> Users;
    for (Operation *User : Original.getUsers())
      if (User->getBlock() != Code)
        Users.insert(User);
    Repair Reaching(Original, Copy, Copies.lookup(Original));
    SmallVector<std::pair<Operation *, Value>> Replacements;
    for (Operation *User : Users) {
      if (isDebugRecord(User))
        User->erase();
      else
        Replacements.emplace_back(User, Reaching.getAtEnd(User->getBlock()));
    }
    for (auto [User, New] : Replacements)
      User->replaceUsesOfWith(Original, New);
  }
}

bool sbf::legalize::threadJumps(Region &Body, int64_t &Budget) {
  SmallVector<Block *> Order = llvm::to_vector(llvm::post_order(&Body.front()));
  // Copying the head of a loop would give the loop a second entry.
  llvm::DenseSet<Block *> Seen, LoopHeads;
  for (Block *Code : llvm::reverse(Order)) {
    Seen.insert(Code);
    for (Block *Next : Code->getSuccessors())
      if (Seen.contains(Next))
        LoopHeads.insert(Next);
  }

  bool Changed = false;
  for (Block *Code : llvm::reverse(Order)) {
    if (!Code->getNumArguments() || LoopHeads.contains(Code) ||
        !isa<LLVM::CondBrOp>(Code->back()))
      continue;
    std::optional<int64_t> Size = getCopySize(Code);
    if (!Size)
      continue;
    for (BlockOperand &Edge : llvm::make_early_inc_range(Code->getUses())) {
      FactTable Known;
      if (Code->hasOneUse() || Budget < *Size || !evaluate(Edge, Known))
        continue;
      if (!hasShortLivedValues(Code))
        break;
      Budget -= *Size;
      copyInto(Edge, Known);
      Changed = true;
    }
  }
  return Changed;
}

//===- ControlFlow.cpp - Removes dead code and needless blocks ------------===//

#include "Dialect/Legalize/Transforms/ControlFlow.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace sbf::legalize;

/// Makes a record independent of its value, which is about to go. Erasing it
/// would leave the variable with the value that it had before.
static Value detachRecord(LLVM::DbgValueOp Record) {
  OpBuilder Build =
      OpBuilder::atBlockBegin(&Record->getParentRegion()->front());
  auto Known = Record.getValue().getDefiningOp<LLVM::ConstantOp>();
  Value Shown =
      Known && Known.getType().isInteger() &&
              Known.getType().getIntOrFloatBitWidth() <= 64
          ? Value(Build.clone(*Known)->getResult(0))
          : LLVM::PoisonOp::create(Build, Record.getLoc(), Build.getI64Type());
  Record.getValueMutable().set(Shown);
  return Shown;
}

void sbf::legalize::eraseDebugUsers(Value V) {
  for (Operation *User : llvm::make_early_inc_range(V.getUsers()))
    if (auto Record = dyn_cast<LLVM::DbgValueOp>(User))
      detachRecord(Record);
    else if (isDebugRecord(User))
      User->erase();
}

unsigned sbf::legalize::getTakenSide(Operation *Branch, const APInt &Tested) {
  auto Switch = dyn_cast<LLVM::SwitchOp>(Branch);
  if (!Switch || !Switch.getCaseValues())
    return !Switch && Tested.isZero();
  auto Cases = Switch.getCaseValuesAttr().getValues<APInt>();
  auto Found = llvm::find_if(Cases, [&](const APInt &Case) {
    return APInt::isSameValue(Case, Tested);
  });
  return Found == Cases.end() ? 0 : Found - Cases.begin() + 1;
}

Operation *sbf::legalize::makeJump(OpBuilder &Build, Operation *Branch,
                                   const APInt &Tested) {
  unsigned Side = getTakenSide(Branch, Tested);
  return LLVM::BrOp::create(
      Build, Branch->getLoc(),
      getPassedValues(Branch->getBlockOperands()[Side]).getForwardedOperands(),
      Branch->getSuccessor(Side));
}

//===--- Dead code --------------------------------------------------------===//

void sbf::legalize::markPure(LLVM::CallOp Call) {
  SmallVector<LLVM::ModRefInfo, 6> Nothing(6, LLVM::ModRefInfo::NoModRef);
  Call.setMemoryEffectsAttr(
      LLVM::MemoryEffectsAttr::get(Call.getContext(), Nothing));
  Call.setWillReturn(true);
}

static bool hasEffect(Operation *Op) {
  if (isa<LLVM::DbgValueOp, LLVM::DbgDeclareOp>(Op))
    return false;
  auto Call = dyn_cast<LLVM::CallOp>(Op);
  if (!Call)
    return !wouldOpBeTriviallyDead(Op);
  LLVM::MemoryEffectsAttr Memory = Call.getMemoryEffectsAttr();
  return !Call.getWillReturn() || !Memory ||
         Memory.getOther() != LLVM::ModRefInfo::NoModRef ||
         Memory.getArgMem() != LLVM::ModRefInfo::NoModRef ||
         Memory.getInaccessibleMem() != LLVM::ModRefInfo::NoModRef;
}

bool sbf::legalize::removeUnreachableBlocks(Region &Body) {
  if (Body.empty() || Body.hasOneBlock())
    return false;
  llvm::df_iterator_default_set<Block *, 32> Reached;
  for ([[maybe_unused]] Block *Code :
       llvm::depth_first_ext(&Body.front(), Reached))
    ;
  SmallVector<Block *> Dead;
  for (Block &Code : Body) {
    if (Reached.contains(&Code))
      continue;
    // The address of a block can be taken though nothing jumps there.
    if (auto Tags = Code.getOps<LLVM::BlockTagOp>(); !Tags.empty()) {
      Operation *Tag = *Tags.begin();
      Tag->moveBefore(&Code, Code.begin());
      Code.dropAllDefinedValueUses();
      while (&Code.back() != Tag)
        Code.back().erase();
      Code.eraseArguments(0, Code.getNumArguments());
      auto End = OpBuilder::atBlockEnd(&Code);
      LLVM::UnreachableOp::create(End, Tag->getLoc());
      continue;
    }
    Code.dropAllDefinedValueUses();
    Code.dropAllReferences();
    Dead.push_back(&Code);
  }
  for (Block *Code : Dead)
    Code->erase();
  return !Dead.empty();
}

static void eraseArguments(Block &Code, const BitVector &Unwanted) {
  if (Unwanted.none())
    return;
  for (BlockOperand &Edge : Code.getUses())
    for (int I = Unwanted.find_last(); I != -1; I = Unwanted.find_prev(I))
      getPassedValues(Edge).erase(I);
  Code.eraseArguments(Unwanted);
}

static llvm::DenseSet<Value> findLiveValues(Region &Body) {
  llvm::DenseSet<Value> Live;
  SmallVector<Value> Worklist;
  auto Mark = [&](Value V) {
    if (Live.insert(V).second)
      Worklist.push_back(V);
  };
  for (Operation &Op : Body.getOps()) {
    // Of a branch's operands, only the first can be its own.
    if (isa<LLVM::CondBrOp, LLVM::SwitchOp, LLVM::IndirectBrOp>(Op))
      Mark(Op.getOperand(0));
    else if (!isa<LLVM::BrOp>(Op) && hasEffect(&Op))
      llvm::for_each(Op.getOperands(), Mark);
  }
  while (!Worklist.empty()) {
    Value V = Worklist.pop_back_val();
    if (Operation *Op = V.getDefiningOp())
      llvm::for_each(Op->getOperands(), Mark);
    else
      for (BlockOperand &Edge : V.getParentBlock()->getUses())
        Mark(getPassedValues(Edge)[cast<BlockArgument>(V).getArgNumber()]);
  }
  return Live;
}

void sbf::legalize::removeDeadCode(Region &Body) {
  llvm::DenseSet<Value> Live = findLiveValues(Body);
  auto IsLive = [&](Value V) { return Live.contains(V); };
  for (auto Record : Body.getOps<LLVM::DbgValueOp>())
    if (!IsLive(Record.getValue()))
      Live.insert(detachRecord(Record));
  SmallVector<Operation *> Dead;
  for (Operation &Op : Body.getOps()) {
    bool IsDebug = isa<LLVM::DbgValueOp, LLVM::DbgDeclareOp>(Op);
    if (IsDebug ? !IsLive(Op.getOperand(0))
                : llvm::none_of(Op.getResults(), IsLive) && !hasEffect(&Op)) {
      Op.dropAllReferences();
      Dead.push_back(&Op);
    }
  }
  SmallVector<std::pair<Block *, BitVector>> DeadArguments;
  for (Block &Code : llvm::drop_begin(Body)) {
    BitVector Unused(Code.getNumArguments());
    for (BlockArgument Argument : Code.getArguments())
      Unused[Argument.getArgNumber()] = !IsLive(Argument);
    for (BlockOperand &Edge : Code.getUses())
      for (int I = Unused.find_last(); I != -1; I = Unused.find_prev(I))
        getPassedValues(Edge).erase(I);
    if (Unused.any())
      DeadArguments.emplace_back(&Code, std::move(Unused));
  }
  for (auto &[Code, Unused] : DeadArguments)
    Code->eraseArguments(Unused);
  for (Operation *Op : Dead)
    Op->erase();
}

//===--- Needless blocks --------------------------------------------------===//

/// The one value other than itself that `Argument` is ever given, or null.
static Value getOnlyIncoming(BlockArgument Argument) {
  Value Only;
  for (BlockOperand &Edge : Argument.getOwner()->getUses()) {
    Value Incoming = getPassedValues(Edge)[Argument.getArgNumber()];
    if (Incoming != Argument && Only && Incoming != Only)
      return nullptr;
    if (Incoming != Argument)
      Only = Incoming;
  }
  return Only;
}

static bool removeRedundantArguments(Region &Body) {
  SetVector<Block *> Worklist;
  for (Block &Code : llvm::reverse(Body))
    if (Code.getNumArguments() && !Code.isEntryBlock())
      Worklist.insert(&Code);
  bool Changed = false;
  while (!Worklist.empty()) {
    Block *Code = Worklist.pop_back_val();
    BitVector Redundant(Code->getNumArguments());
    for (BlockArgument Argument : Code->getArguments()) {
      Value Only = getOnlyIncoming(Argument);
      if (!Only)
        continue;
      for (Operation *User : Argument.getUsers())
        Worklist.insert_range(User->getSuccessors());
      Argument.replaceAllUsesWith(Only);
      Redundant.set(Argument.getArgNumber());
    }
    Changed |= Redundant.any();
    eraseArguments(*Code, Redundant);
  }
  return Changed;
}

/// Sends the predecessors of a block that only jumps on to its successor.
static bool bypass(Block &Code) {
  auto Jump = dyn_cast<LLVM::BrOp>(Code.getTerminator());
  if (!Jump || Jump.getDest() == &Code || Code.hasNoPredecessors() ||
      !llvm::all_of(llvm::make_pointer_range(Code.without_terminator()),
                    isDebugRecord))
    return false;
  for (BlockArgument Argument : Code.getArguments())
    for (Operation *User : getRealUsers(Argument))
      if (User != Jump)
        return false;
  // A switch would get an edge of its own, with moves, for each of its cases.
  if (Jump->getNumOperands() &&
      llvm::any_of(Code.getUsers(), llvm::IsaPred<LLVM::SwitchOp>))
    return false;
  llvm::for_each(Code.getArguments(), eraseDebugUsers);
  for (BlockOperand &Edge : llvm::make_early_inc_range(Code.getUses())) {
    SmallVector<Value> Passed(Jump.getDestOperands());
    for (Value &V : Passed)
      if (auto Argument = dyn_cast<BlockArgument>(V);
          Argument && Argument.getOwner() == &Code)
        V = getPassedValues(Edge)[Argument.getArgNumber()];
    getPassedValues(Edge).getMutableForwardedOperands().assign(Passed);
    Edge.set(Jump.getDest());
  }
  // Until it is removed, the block must not count as a predecessor.
  OpBuilder Build(Jump);
  LLVM::UnreachableOp::create(Build, Jump.getLoc());
  Jump.erase();
  return true;
}

static bool dropNeedlessBranch(Block &Code) {
  auto Branch = dyn_cast<LLVM::CondBrOp>(Code.getTerminator());
  if (!Branch || Branch.getTrueDest() != Branch.getFalseDest() ||
      !llvm::equal(Branch.getTrueDestOperands(), Branch.getFalseDestOperands()))
    return false;
  OpBuilder Build(Branch);
  LLVM::BrOp::create(Build, Branch.getLoc(), Branch.getTrueDestOperands(),
                     Branch.getTrueDest());
  Branch.erase();
  return true;
}

static bool absorbSuccessor(Block &Code) {
  auto Jump = dyn_cast<LLVM::BrOp>(Code.getTerminator());
  Block *Next = Jump ? Jump.getDest() : nullptr;
  if (!Next || Next == &Code || !Next->hasOneUse() ||
      !Next->getOps<LLVM::BlockTagOp>().empty())
    return false;
  for (auto [Argument, V] : llvm::zip(Next->getArguments(), Jump.getOperands()))
    Argument.replaceAllUsesWith(V);
  Jump.erase();
  Code.getOperations().splice(Code.end(), Next->getOperations());
  Next->erase();
  return true;
}

bool sbf::legalize::simplifyControlFlow(Region &Body) {
  bool Changed = removeUnreachableBlocks(Body);
  Changed |= removeRedundantArguments(Body);
  // Successors first, so that nested empty branches collapse from within.
  for (Block *Code : llvm::to_vector(llvm::post_order(&Body.front()))) {
    Changed |= dropNeedlessBranch(*Code);
    Changed |= bypass(*Code);
  }
  removeUnreachableBlocks(Body);
  for (Block &Code : Body)
    while (absorbSuccessor(Code))
      Changed = true;
  return Changed;
}

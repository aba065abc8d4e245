//===- Aliasing.cpp - Where storage in place differs from Python ----------===//
//
// In Python every list and struct is an object of its own, and bytes never
// change. Here they lie inside their parents and in reused stack slots. The two
// agree as long as no reference outlives a change of what is in its place:
//  - a reference that is live across such a change is refused;
//  - a view of bytes that is live across one becomes a copy.
// Callees are checked first, and leave a summary of what they change.
//
//===----------------------------------------------------------------------===//

#include "Aliasing.h"

#include "Dialect/Kernel/IR/Exports.h"
#include "FunctionChecker.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::Operation;
using mlir::Value;

static bool isView(Value Pointer) {
  return llvm::isa<kernel::BytesType>(Pointer.getType());
}

mlir::OpOperand *frontend::findBytesOperand(mlir::OpOperand &Operand) {
  if (isView(Operand.get()))
    return &Operand;
  if (!getPassedBytes(Operand.get()))
    return nullptr;
  Value Address = Operand.get().getDefiningOp()->getOperand(0);
  return &Address.getDefiningOp()->getOpOperand(0);
}

/// A read-only account may be the same as one that is closed or given away.
static bool mayChangeOwner(Effect::Category Kind, const Place &Viewed) {
  return (Kind == Effect::Close || Kind == Effect::Lend) &&
         Viewed.isHeaderField("owner");
}

void FunctionChecker::addChange(const Change &New) {
  Value Root = New.Target.Root;
  if (New.Kind == Effect::Keep)
    return;
  if (New.Kind == Effect::Tie)
    return addTie(New.Target);
  bool ChangesOld =
      New.Kind != Effect::Initialise && New.Kind != Effect::Create;
  if (auto Advice = Use.ReadOnly.find(Root);
      ChangesOld && Advice != Use.ReadOnly.end())
    Errors.error(New.Op->getLoc(),
                 "this changes an account that is read-only; " +
                     Advice->second);
  if (ChangesOld && Use.External.contains(Root) && New.Target.isAccountData())
    Errors.error(
        New.Op->getLoc(),
        "another program owns this account; call that program to change it");
  if (ChangesOld && Use.Undeclared.contains(Root))
    Errors.error(
        New.Op->getLoc(),
        "this changes a list that has no declared type; annotate it "
        "where it is made, as in 'items: Array[u64, Literal[4]] = ...'");
  else if (ChangesOld && Root.getDefiningOp<kernel::TableOp>())
    Errors.error(New.Op->getLoc(), "this changes a module constant, which is "
                                   "read-only; change a copy(...) of it");
  Changes[New.Op].push_back(New);
  Changed.insert(Root);
  if (llvm::is_contained({Effect::Replace, Effect::Create, Effect::Resize,
                          Effect::Close, Effect::Lend},
                         New.Kind))
    Overwritten.insert(Root);

  if (!New.Target.getParameter())
    return;
  // Callers need not tell elements apart, and then a summary stays small.
  Change Seen{New.Kind, New.Op, New.Target.forgetIndices()};
  if (llvm::none_of(Result.Changes, [&](const Change &Known) {
        return Known.Kind == Seen.Kind && Known.Target == Seen.Target;
      }))
    Result.Changes.push_back(Seen);
}

void FunctionChecker::addTie(const Place &Tied) {
  // A callee's key parameter may turn out to be an account's key or its owner.
  if (Tied.isHeaderField("owner"))
    return;
  TiedRoots.insert(Tied.Root);
  if (Place Seen = Tied.forgetIndices();
      Tied.getParameter() && !llvm::is_contained(Result.Ties, Seen))
    Result.Ties.push_back(Seen);
}

/// While an item of a compute kernel waits, the others may do all that it can.
void FunctionChecker::addChangesOfOtherItems() {
  if (Function.getOps<kernel::BarrierOp>().empty())
    return;
  llvm::SmallVector<Change, 1> Common;
  for (Operation &Op : Function.getOps())
    for (const Change &Each : Changes.lookup(&Op))
      if (Each.Target.getParameter() ||
          llvm::any_of(Each.Target.Root.getUsers(),
                       llvm::IsaPred<kernel::ShareOp>)) {
        Common.push_back(Each);
        Common.back().Target = Each.Target.forgetIndices();
      }
  for (kernel::BarrierOp Barrier : Function.getOps<kernel::BarrierOp>())
    Changes[Barrier] = Common;
}

void FunctionChecker::checkTies() {
  auto IsKey = [](const Place &Each) {
    return llvm::isa<kernel::PubkeyType, kernel::BytesType>(Each.getType());
  };
  for (auto Compare : Function.getOps<kernel::BytesCmpOp>())
    for (Value Side : Compare.getOperands())
      for (const Place &Each : Places.get(Side))
        if (IsKey(Each))
          addTie(Each);
  auto IsSigner = [&](const Place &Each) {
    return llvm::any_of(
        Use.MustBeTied, [&](const StorageUse::Account &Account) {
          return Account.IsSigner && Account.Record == Each.Root;
        });
  };
  // A signer is used if its key goes into a message, to be hashed or verified.
  for (auto Message : Function.getOps<kernel::BytesConcatOp>())
    for (Value Part : Message.getParts())
      for (const Place &Each : Places.get(Part))
        if (IsSigner(Each) && Each.isHeaderField("key"))
          addTie(Each);
  // A key that is stored says what the account is for, from now on.
  for (auto Store : Function.getOps<kernel::BytesStoreOp>()) {
    bool Lasts =
        !llvm::all_of(Places.get(Store.getRef()), std::mem_fn(&Place::isLocal));
    for (const Place &Each : Places.get(Store.getValue())) {
      if ((Lasts || IsSigner(Each) || Each.getParameter()) &&
          (Each.isHeaderField("key") || Each.mayBeTemporaryBytes()))
        addTie(Each);
    }
  }
  for (const StorageUse::Account &Account : Use.MustBeTied)
    if (!TiedRoots.contains(Account.Record))
      Errors.error(Account.Loc,
                   Account.IsSigner
                       ? "the signer '" + Account.Name +
                             "' is never used, so anyone could sign; compare "
                             "its key, or add unchecked.untied(\"reason\")"
                       : "nothing ties '" + Account.Name +
                             "' to this call, so the caller could pass any; "
                             "add seeds, has_one or address, compare a key, or "
                             "add unchecked.untied(\"reason\")");
}

void FunctionChecker::checkCall(kernel::CallOp Call) {
  for (const Place &InCallee : GetSummary(Call).Ties)
    for (const Place &Tied : Places.translate(InCallee, Call))
      addTie(Tied);
  for (mlir::OpResult Output : Call.getResults())
    if (llvm::isa<kernel::RefType>(Output.getType()) &&
        !getResult(Output).IsReference)
      addChange({Effect::Create, Call, {Output, {}}});

  for (const Change &InCallee : GetSummary(Call).Changes)
    for (const Place &Target : Places.translate(InCallee.Target, Call)) {
      addChange({InCallee.Kind, Call, Target});
      for (mlir::OpOperand &Other : Call->getOpOperands()) {
        if (Other.getOperandNumber() == InCallee.Target.getParameter() ||
            llvm::none_of(Places.get(Other.get()), [&](const Place &Each) {
              return Each.mayOverlap(Target) ||
                     mayChangeOwner(InCallee.Kind, Each);
            }))
          continue;
        if (mlir::OpOperand *Bytes = findBytesOperand(Other))
          CopiedUses.insert(Bytes);
        else if (!Target.isRaw() || Use.Records.contains(Target.Root))
          Errors.error(Call.getLoc(),
                       "two arguments may overlap, and '" + Call.getCallee() +
                           "' changes one of them; pass a copy(...) of the "
                           "other, or pass their container and two indices",
                       InCallee.Op->getLoc(), "the change is here");
      }
    }
}

/// Follows a value that is only passed to another block to where it is used.
static Operation *findRealUser(mlir::OpOperand &Start) {
  llvm::SetVector<mlir::OpOperand *> Uses;
  Uses.insert(&Start);
  for (size_t Next = 0; Next < Uses.size(); ++Next) {
    auto Branch = llvm::dyn_cast<mlir::cf::BranchOp>(Uses[Next]->getOwner());
    if (!Branch)
      return Uses[Next]->getOwner();
    for (mlir::OpOperand &Later :
         Branch.getDest()
             ->getArgument(Uses[Next]->getOperandNumber())
             .getUses())
      if (!llvm::isa<kernel::AssignedOp>(Later.getOwner()))
        Uses.insert(&Later);
  }
  return Start.getOwner();
}

void FunctionChecker::reportStale(mlir::OpOperand &Stale, const Change &Cause) {
  mlir::Location Loc = findRealUser(Stale)->getLoc();
  if (Use.Slices.contains(Stale.get()))
    Errors.error(Loc,
                 "this reads a slice of an array that has changed since; "
                 "loop over range(start, stop) instead",
                 Cause.Op->getLoc(), "it changes here");
  else if (Cause.Kind == Effect::Close)
    Errors.error(Loc,
                 "this uses an account that may have been closed; read what "
                 "you need first",
                 Cause.Op->getLoc(), "it is closed here");
  else if (Cause.Kind == Effect::Resize || Cause.Kind == Effect::Lend)
    Errors.error(
        Loc,
        "this uses a reference whose storage may have moved; look it up again",
        Cause.Op->getLoc(), "a length before it may change here");
  else if (Cause.Kind == Effect::Create)
    Errors.error(Loc,
                 "this may use a value from an earlier round of a loop, whose "
                 "storage has been reused; keep a copy(...) of it",
                 Cause.Op->getLoc(), "each round makes its value here");
  else
    Errors.error(Loc,
                 "this uses a reference whose storage may have been "
                 "overwritten; take a copy(...) first, or look it up again",
                 Cause.Op->getLoc(), "it is overwritten here");
}

/// Whether `Pointer`, at `Held`, would differ from Python's after `Cause`.
bool FunctionChecker::harms(const Change &Cause, Value Pointer,
                            const Place &Held) const {
  if (Cause.Kind == Effect::Resize &&
      Held.follows(Cause.Target, countOwnSteps(Pointer, Cause.Through)))
    return true;
  if (isView(Pointer))
    return mayChangeOwner(Cause.Kind, Held) ||
           (Cause.Target.mayOverlap(Held) && !Held.isHeaderField("key"));
  if (Cause.Kind == Effect::Lend &&
      !kernel::isFixedSize(Cause.Target.getType()))
    return Cause.Target.mayOverlap(Held) && Held.isAccountData();
  if (Cause.Kind == Effect::Close)
    return Cause.Target.mayOverlap(Held);
  // Python's slice is a copy, which shares only the lists and structs in it.
  if (Use.Slices.contains(Pointer)) {
    bool SharesItems = llvm::isa<kernel::ArrayType, kernel::StructType>(
        Held.descend(Place::Any).getType());
    return Cause.Target.mayOverlap(Held) &&
           (!SharesItems || Cause.Target.Path.size() <= Held.Path.size() + 1);
  }
  return Cause.Target.mayContain(Held) &&
         (Cause.Kind == Effect::Replace ||
          (Cause.Kind == Effect::Create && Pointer != Held.Root));
}

void FunctionChecker::checkLifetime(Value Pointer) {
  llvm::ArrayRef<Place> Held = Places.get(Pointer);
  const auto &AtRisk =
      isView(Pointer) || Use.Slices.contains(Pointer) ? Changed : Overwritten;
  if (llvm::none_of(Held, [&](const Place &Each) {
        return AtRisk.contains(Each.Root) || Each.isHeaderField("owner");
      }))
    return;
  auto FindHarm = [&](Operation *Op) -> const Change * {
    if (auto Found = Changes.find(Op); Found != Changes.end())
      for (const Change &Cause : Found->second)
        for (const Place &Each : Held)
          if (harms(Cause, Pointer, Each))
            return &Cause;
    return nullptr;
  };

  // Walk back from each use to the definition: that is where it is live.
  llvm::SmallPtrSet<Operation *, 16> Visited;
  for (mlir::OpOperand &Each : Pointer.getUses()) {
    if (llvm::isa<kernel::AssignedOp>(Each.getOwner()))
      continue;
    llvm::SmallVector<Operation *> Pending = {Each.getOwner()};
    while (!Pending.empty()) {
      Operation *Op = Pending.pop_back_val();
      if (!Visited.insert(Op).second)
        continue;
      Operation *Previous = Op->getPrevNode();
      if (!Previous) {
        if (Op->getBlock() != Pointer.getParentBlock())
          llvm::append_range(Pending, Op->getBlock()->getUsers());
      } else if (Previous != Pointer.getDefiningOp()) {
        if (const Change *Harm = FindHarm(Previous))
          return isView(Pointer) ? void(CopiedViews.insert(Pointer))
                                 : reportStale(Each, *Harm);
        Pending.push_back(Previous);
      }
    }
  }
}

/// The syntax cannot tell that a call gives something which others hold.
void FunctionChecker::checkMove(Operation *Move) {
  llvm::SetVector<Value> Sources;
  Sources.insert(Move->getOperands().back());
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    Operation *Definition = Sources[Next].getDefiningOp();
    if (auto Argument = llvm::dyn_cast<mlir::BlockArgument>(Sources[Next])) {
      for (Operation *Branch : Argument.getOwner()->getUsers())
        Sources.insert(Branch->getOperand(Argument.getArgNumber()));
    } else if (auto Call = llvm::dyn_cast<kernel::CallOp>(Definition)) {
      if (getResult(llvm::cast<mlir::OpResult>(Sources[Next])).IsReference)
        Errors.error(Call.getLoc(),
                     "'" + Call.getCallee() +
                         "' returns a reference, which Python would share, but "
                         "a field or an element holds its own; write copy(...) "
                         "around it");
    } else {
      for (Value Operand : Definition->getOperands())
        if (llvm::isa<kernel::RefType>(Operand.getType()))
          Sources.insert(Operand);
    }
  }
}

void FunctionChecker::makeCopies() {
  mlir::OpBuilder Builder(Function.getContext());
  for (mlir::OpOperand *Each : CopiedUses)
    if (!CopiedViews.contains(Each->get())) {
      Builder.setInsertionPoint(Each->getOwner());
      Each->set(kernel::BytesConcatOp::create(
          Builder, Each->getOwner()->getLoc(), Each->get()));
    }
  for (Value View : CopiedViews) {
    Builder.setInsertionPointAfterValue(View);
    auto Copy = kernel::BytesConcatOp::create(Builder, View.getLoc(), View);
    View.replaceAllUsesExcept(Copy, Copy);
  }
}

Summary FunctionChecker::run(bool HasCallers) {
  Result.Results.resize(Function.getNumResults());
  for (const Effect &Each : Use.Effects)
    for (const Place &Target : Places.get(Each.Target))
      addChange({Each.Kind, Each.Op,
                 Each.OfItems ? Target.descend(Place::Any) : Target,
                 Each.Target});
  for (kernel::CallOp Call : Function.getOps<kernel::CallOp>())
    checkCall(Call);
  addChangesOfOtherItems();
  for (Value Pointer : Places.getPointers())
    checkLifetime(Pointer);
  checkTies();
  for (Operation *Move : Use.Moves)
    checkMove(Move);
  for (kernel::ReturnOp Return : Function.getOps<kernel::ReturnOp>()) {
    checkReturnedBytes(Return);
    if (HasCallers)
      checkReturnedStorage(Return);
  }
  if (HasCallers)
    returnBytesInPlace();
  makeCopies();
  Result.IsComplete = true;
  return std::move(Result);
}

void frontend::checkAliasing(
    mlir::ModuleOp Module, const llvm::DenseMap<Operation *, StorageUse> &Uses,
    Reporter &Errors) {
  mlir::SymbolTable Symbols(Module);
  mlir::IRRewriter Rewriter(Module.getContext());
  llvm::DenseMap<Operation *, Summary> Summaries;
  auto GetSummary = [&](kernel::CallOp Call) -> const Summary & {
    return Summaries.at(Symbols.lookup(Call.getCallee()));
  };
  llvm::DenseMap<Operation *, llvm::SmallVector<kernel::CallOp>> Calls;
  Module.walk([&](kernel::CallOp Call) {
    Calls[Symbols.lookup(Call.getCallee())].push_back(Call);
  });
  // Gives false if there is recursion.
  std::function<bool(kernel::FuncOp)> Check = [&](kernel::FuncOp Function) {
    if (!Summaries.try_emplace(Function).second)
      return true;
    for (kernel::CallOp Call : Function.getOps<kernel::CallOp>()) {
      if (!Check(Symbols.lookup<kernel::FuncOp>(Call.getCallee())))
        return false;
      if (!GetSummary(Call).IsComplete) {
        Errors.error(
            Call.getLoc(),
            "this call of '" + Call.getCallee() +
                "' is recursive, and the stack is small; write a loop");
        return false;
      }
    }
    // A variable that nothing reads again must not count as live.
    (void)mlir::runRegionDCE(Rewriter, Function.getBody());
    Errors.beginFunction();
    Summary Done =
        FunctionChecker(Function, Uses.at(Function), GetSummary, Errors)
            .run(Calls.contains(Function));
    Errors.beginFunction();
    if (kernel::isExport(Function))
      markChanges(Function, Done);
    Summaries[Function] = std::move(Done);
    return true;
  };
  Errors.beginFunction();
  if (llvm::all_of(Module.getOps<kernel::FuncOp>(), Check))
    for (kernel::FuncOp Function : Module.getOps<kernel::FuncOp>())
      returnAddresses(Function, Summaries.at(Function), Calls[Function]);
  for (const StorageUse &Use : llvm::make_second_range(Uses))
    for (Operation *Anchor : Use.Anchors)
      Anchor->erase();
}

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

#include "Places.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::Operation;
using mlir::Value;

namespace {

/// An effect, resolved to one of the places that it may touch.
struct Change {
  Effect::Category Kind;
  Operation *Op;
  Place Target;
};

/// What a function's callers must know. Places are rooted at its parameters.
struct Summary {
  bool IsComplete = false;
  std::vector<Change> Changes;
  /// For each result, what it may view.
  std::vector<llvm::SmallVector<Place>> Views;
};

using SummaryLookup = llvm::function_ref<const Summary &(kernel::CallOp)>;

class FunctionChecker {
public:
  FunctionChecker(kernel::FuncOp Function, const StorageUse &Use,
                  SummaryLookup GetSummary, Reporter &Errors)
      : Function(Function), Use(Use), GetSummary(GetSummary), Errors(Errors),
        Places(Function, [&](mlir::OpResult Result) {
          auto Call = llvm::cast<kernel::CallOp>(Result.getOwner());
          return llvm::ArrayRef(
              GetSummary(Call).Views[Result.getResultNumber()]);
        }) {}

  Summary run(bool IsOutermost);

private:
  void addChange(const Change &New);
  void checkCall(kernel::CallOp Call);
  void checkLifetime(Value Pointer);
  void reportStale(mlir::OpOperand &Stale, const Change &Cause);
  void checkReturn(kernel::ReturnOp Return, bool IsOutermost);
  void makeCopies();

  kernel::FuncOp Function;
  const StorageUse &Use;
  SummaryLookup GetSummary;
  Reporter &Errors;
  PlaceAnalysis Places;
  llvm::DenseMap<Value, std::vector<Change>> ChangesByRoot;
  /// Views to copy where they are defined, and where they are used.
  llvm::SetVector<Value> CopiedViews;
  llvm::SetVector<mlir::OpOperand *> CopiedUses;
  Summary Result;
};

} // namespace

static bool isView(Value Pointer) {
  return llvm::isa<kernel::BytesType>(Pointer.getType());
}

/// The operand that holds the bytes behind `Operand`, or null if it is no
/// bytes.
static mlir::OpOperand *findBytesOperand(mlir::OpOperand &Operand) {
  if (isView(Operand.get()))
    return &Operand;
  if (!getPassedBytes(Operand.get()))
    return nullptr;
  Value Address = Operand.get().getDefiningOp()->getOperand(0);
  return &Address.getDefiningOp()->getOpOperand(0);
}

void FunctionChecker::addChange(const Change &New) {
  Value Root = New.Target.Root;
  bool ChangesOld = New.Kind == Effect::Mutate || New.Kind == Effect::Replace;
  if (ChangesOld && Use.Undeclared.contains(Root))
    Errors.error(
        New.Op->getLoc(),
        "this changes a list that has no declared type; annotate it "
        "where it is made, as in 'items: Array[u64, Literal[4]] = ...'");
  else if (ChangesOld && Root.getDefiningOp<kernel::TableOp>())
    Errors.error(New.Op->getLoc(), "this changes a module constant, which is "
                                   "read-only; change a copy(...) of it");
  ChangesByRoot[Root].push_back(New);

  if (!New.Target.getParameter())
    return;
  // Callers need not tell elements apart, and then a summary stays small.
  Change Seen = New;
  auto Ty = llvm::cast<kernel::RefType>(Root.getType()).getPointee();
  for (int64_t &Step : Seen.Target.Path)
    if (auto Array = llvm::dyn_cast<kernel::ArrayType>(Ty)) {
      Step = Place::Any;
      Ty = Array.getElementType();
    } else {
      Ty = kernel::getFields(Ty)[Step];
    }
  if (llvm::none_of(Result.Changes, [&](const Change &Known) {
        return Known.Kind == Seen.Kind && Known.Target == Seen.Target;
      }))
    Result.Changes.push_back(Seen);
}

void FunctionChecker::checkCall(kernel::CallOp Call) {
  for (Value Output : Call.getResults())
    if (llvm::isa<kernel::RefType>(Output.getType()))
      addChange({Effect::Create, Call, {Output, {}}});

  for (const Change &InCallee : GetSummary(Call).Changes)
    for (const Place &Target : Places.translate(InCallee.Target, Call)) {
      addChange({InCallee.Kind, Call, Target});
      for (mlir::OpOperand &Other : Call->getOpOperands()) {
        if (Other.getOperandNumber() == InCallee.Target.getParameter() ||
            llvm::none_of(Places.get(Other.get()), [&](const Place &Each) {
              return Each.mayOverlap(Target);
            }))
          continue;
        if (mlir::OpOperand *Bytes = findBytesOperand(Other))
          CopiedUses.insert(Bytes);
        else if (!Target.isRaw())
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
      Uses.insert(&Later);
  }
  return Start.getOwner();
}

void FunctionChecker::reportStale(mlir::OpOperand &Stale, const Change &Cause) {
  mlir::Location Loc = findRealUser(Stale)->getLoc();
  if (Cause.Kind == Effect::Create)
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

void FunctionChecker::checkLifetime(Value Pointer) {
  llvm::SmallDenseMap<mlir::Block *, llvm::SmallVector<const Change *, 2>>
      Harms;
  for (const Place &Held : Places.get(Pointer)) {
    auto Found = ChangesByRoot.find(Held.Root);
    if (Found == ChangesByRoot.end())
      continue;
    for (const Change &Each : Found->second)
      if (isView(Pointer)
              ? Each.Target.mayOverlap(Held)
              : !Held.isRaw() && Each.Target.mayContain(Held) &&
                    (Each.Kind == Effect::Replace ||
                     (Each.Kind == Effect::Create && Pointer != Held.Root)))
        Harms[Each.Op->getBlock()].push_back(&Each);
  }
  if (Harms.empty())
    return;

  // Walk back from each use to the definition: that is where it is live.
  Operation *Definition = Pointer.getDefiningOp();
  llvm::SmallPtrSet<mlir::Block *, 8> LiveOut;
  for (mlir::OpOperand &Each : Pointer.getUses()) {
    llvm::SmallVector<Operation *> Ends = {Each.getOwner()};
    while (!Ends.empty()) {
      Operation *End = Ends.pop_back_val();
      mlir::Block *Block = End->getBlock();
      bool IsHome = Block == Pointer.getParentBlock();
      if (auto Found = Harms.find(Block); Found != Harms.end())
        for (const Change *Harm : Found->second) {
          if (!Harm->Op->isBeforeInBlock(End) ||
              (IsHome && Definition && !Definition->isBeforeInBlock(Harm->Op)))
            continue;
          if (isView(Pointer))
            CopiedViews.insert(Pointer);
          else
            reportStale(Each, *Harm);
          return;
        }
      if (!IsHome)
        for (mlir::Block *Earlier : Block->getPredecessors())
          if (LiveOut.insert(Earlier).second)
            Ends.push_back(Earlier->getTerminator());
    }
  }
}

void FunctionChecker::checkReturn(kernel::ReturnOp Return, bool IsOutermost) {
  size_t NumCopiedOut =
      llvm::count_if(Return.getOperandTypes(), llvm::IsaPred<kernel::RefType>);
  llvm::SmallVector<Place> Returned;
  for (mlir::OpOperand &Operand : Return->getOpOperands()) {
    llvm::ArrayRef<Place> Sources = Places.get(Operand.get());
    if (mlir::OpOperand *Bytes = findBytesOperand(Operand)) {
      // A view cannot outlive its frame. And a parameter may be the caller's
      // storage for another result, which is about to be overwritten.
      bool IsView = Bytes == &Operand;
      auto NeedsCopy = [&](const Place &Source) {
        if (!Source.getParameter())
          return IsView && !Source.Root.getDefiningOp<kernel::TableOp>();
        bool MayBeTemporary = Source.Path.empty() && !isView(Source.Root);
        return NumCopiedOut > (IsView ? 0 : 1) || (IsView && MayBeTemporary);
      };
      if (llvm::any_of(Sources, NeedsCopy))
        CopiedUses.insert(Bytes);
      else if (IsView)
        for (const Place &Source : Sources)
          if (auto &Views = Result.Views[Operand.getOperandNumber()];
              Source.getParameter() && !llvm::is_contained(Views, Source))
            Views.push_back(Source);
      continue;
    }
    if (IsOutermost)
      continue;
    for (const Place &Source : Sources)
      if (!Source.isLocal() || Use.Undeclared.contains(Source.Root))
        Errors.error(Return.getLoc(),
                     "this returns a reference to something that the caller "
                     "can reach already; return a copy(...), or an index");
      else if (llvm::any_of(Returned, [&](const Place &Earlier) {
                 return Earlier.mayOverlap(Source);
               }))
        Errors.error(Return.getLoc(), "two of these results may overlap; "
                                      "return a copy(...) of one");
    llvm::append_range(Returned, Sources);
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

Summary FunctionChecker::run(bool IsOutermost) {
  Result.Views.resize(Function.getNumResults());
  for (const Effect &Each : Use.Effects)
    for (const Place &Target : Places.get(Each.Target))
      addChange({Each.Kind, Each.Op, Target});
  for (kernel::CallOp Call : Function.getOps<kernel::CallOp>())
    checkCall(Call);
  for (Value Pointer : Places.getPointers())
    checkLifetime(Pointer);
  for (kernel::ReturnOp Return : Function.getOps<kernel::ReturnOp>())
    checkReturn(Return, IsOutermost);
  makeCopies();
  Result.IsComplete = true;
  return std::move(Result);
}

void frontend::checkAliasing(
    mlir::ModuleOp Module, const llvm::DenseMap<Operation *, StorageUse> &Uses,
    Operation *Outermost, Reporter &Errors) {
  mlir::SymbolTable Symbols(Module);
  mlir::IRRewriter Rewriter(Module.getContext());
  llvm::DenseMap<Operation *, Summary> Summaries;
  auto GetSummary = [&](kernel::CallOp Call) -> const Summary & {
    return Summaries.at(Symbols.lookup(Call.getCallee()));
  };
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
            .run(Function == Outermost);
    Errors.beginFunction();
    Summaries[Function] = std::move(Done);
    return true;
  };
  Errors.beginFunction();
  (void)llvm::all_of(Module.getOps<kernel::FuncOp>(), Check);
}

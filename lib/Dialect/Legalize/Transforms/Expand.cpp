//===- Expand.cpp - Builds the replacement of a rule ----------------------===//
//
// The rule's blocks are interpreted in order. A branch leaves an open edge, and
// a block is made only where several edges meet, so a branch on a constant
// leaves no trace and may guard code that would be ill-typed or endless.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "Dialect/Legalize/Transforms/Emitter.h"
#include "Dialect/Legalize/Transforms/Pieces.h"

using namespace mlir;
using namespace sbf::legalize;

namespace {

/// A block without a terminator, and the values that it will pass on.
struct OpenEdge {
  Block *From;
  Values Passed;
};

class Expansion {
public:
  Expansion(Emitter &E, Match &M) : E(E), M(M) {}
  Values run();
  std::optional<uint64_t> price();

private:
  Values lookup(ValueRange Examples) const {
    return llvm::map_to_vector<2>(Examples,
                                  [&](Value V) { return M.lookup(V); });
  }
  SmallVector<Type, 2> resolveResults(Operation *Model) {
    return llvm::map_to_vector<2>(Model->getResultTypes(),
                                  [&](Type T) { return M.resolve(T, Model); });
  }
  void bind(ValueRange Examples, ValueRange Actual) {
    for (auto [Example, V] : llvm::zip(Examples, Actual))
      M.bind(Example, V);
  }

  void prepareInputs();
  bool bindStatic(Operation *Model);
  Operation *instantiate(Operation *Model);
  Value buildBits(Operation *Model);
  Operation *makeHelperCall(Operation *Use, Operation *Model);
  void build(Operation *Model);
  void finishBlock(Operation *Model);
  void leaveFor(Block *Target, ValueRange Passed);
  Values merge(MutableArrayRef<OpenEdge> Edges, bool IsLoop);

  Emitter &E;
  Match &M;
  /// By the rule's block that they lead to; null for the end.
  llvm::SmallDenseMap<Block *, SmallVector<OpenEdge, 2>> Incoming;
  /// The rule's blocks that have been passed, and the loops made of them.
  llvm::SmallDenseMap<Block *, Block *> Headers;
  SmallVector<Value> Slots;
};

} // namespace

//===--- Ops --------------------------------------------------------------===//

/// Handles the ops that only compute at build time.
bool Expansion::bindStatic(Operation *Model) {
  if (auto Let = dyn_cast<LetOp>(Model)) {
    M.bind(Let);
    return true;
  }
  std::optional<APInt> Number;
  if (auto Const = dyn_cast<ConstOp>(Model))
    Number = M.evaluate(Model, Const.getValue(), Const.getInputs());
  else if (isa<LLVM::ConstantOp>(Model))
    Number = getConstant(Model->getResult(0));
  if (!Number)
    return false;
  Type T = resolveResults(Model)[0];
  if (isa<IntegerType>(T))
    M.bind(Model->getResult(0),
           E.constant(Number->sextOrTrunc(getBitCount(T))));
  else
    M.fail(Model, "a constant needs an integer type");
  return true;
}

/// Makes the op that `Model` stands for, in no block.
Operation *Expansion::instantiate(Operation *Model) {
  Values Operands = lookup(Model->getOperands());
  SmallVector<Type, 2> Results = resolveResults(Model);
  if (isa<SameOp>(Model))
    return E.makeLike(M.Subject, Operands, Results);
  Operation *Op = Operation::create(E.Loc, Model->getName(), Results, Operands,
                                    Model->getRawDictionaryAttrs(),
                                    Model->getPropertiesStorage(), {}, 0);
  if (isa<LLVM::AllocaOp, LLVM::GEPOp>(Op)) {
    Type Element = Op->getAttrOfType<TypeAttr>("elem_type").getValue();
    Op->setAttr("elem_type", TypeAttr::get(M.resolve(Element, Model)));
  } else if (isa<LLVM::LoadOp, LLVM::StoreOp>(Op) &&
             M.Subject->hasAttr("volatile_")) {
    Op->setAttr("volatile_", E.Build.getUnitAttr());
  } else if (auto Constant = dyn_cast<LLVM::ConstantOp>(Op)) {
    auto Float = dyn_cast<FloatAttr>(Constant.getValue());
    if (Float && isa<FloatType>(Results[0]) && Float.getType() != Results[0])
      Constant.setValueAttr(
          FloatAttr::get(Results[0], Float.getValueAsDouble()));
  }
  return Op;
}

/// Builds a `join`, a `part` or a `repeat`.
Value Expansion::buildBits(Operation *Model) {
  Type T = resolveResults(Model)[0];
  uint64_t Wanted = getBitCount(T);
  if (auto Part = dyn_cast<PartOp>(Model)) {
    Value Whole = M.lookup(Part.getWhole());
    APInt Offset = M.evaluate(Model, Part.getOffset(), Part.getInputs());
    uint64_t Has = getBitCount(Whole.getType());
    if (!Offset.isNegative() && Wanted <= Has && Offset.ule(Has - Wanted))
      return buildPart(E, Whole, Offset.getZExtValue(), T);
    M.fail(Model, Twine(Wanted) + " bits at " + toString(Offset, 10, true) +
                      " are not within a value of " + Twine(Has) + " bits");
    return nullptr;
  }
  Values Pieces = lookup(Model->getOperands());
  uint64_t Has = 0;
  for (Value Piece : Pieces)
    Has += getBitCount(Piece.getType());
  if (isa<RepeatOp>(Model) && Has) {
    Value Piece = Pieces.pop_back_val();
    Pieces.assign(Wanted / Has, Piece);
    Pieces.push_back(
        buildPart(E, Piece, 0, E.Build.getIntegerType(Wanted % Has)));
  } else if (Has != Wanted) {
    M.fail(Model, Twine(Has) + " bits do not make a value of " + Twine(Wanted));
    return nullptr;
  }
  return buildJoin(E, Pieces, T);
}

/// Turns a `legalize.use` of a helper into a call. Leaves any other use.
Operation *Expansion::makeHelperCall(Operation *Op, Operation *Model) {
  auto Use = cast<UseOp>(Op);
  auto IsKnown = [&] {
    const OpEntry &Entry = E.Book.lookup(Op);
    return Entry.Helper || Entry.Definition;
  };
  if (!IsKnown())
    E.Book.loadSetsFor(Op);
  if (!IsKnown() && !(E.Book.loadAllSets() && IsKnown()))
    M.fail(Model, "no definition or helper is named @" + Use.getCallee());
  const OpEntry &Entry = E.Book.lookup(Op);
  if (Entry.Definition || !Entry.Helper)
    return Op;
  std::string Name = Use.getCallee().str();
  if (ArrayAttr Variant = Use.getVariantAttr())
    for (Type Example : Variant.getAsValueRange<TypeAttr>())
      llvm::raw_string_ostream(Name) << '_' << M.resolve(Example, Model);
  E.Book.addHelper(Name, Entry.Helper);
  if (Name == E.Function.getName())
    M.fail(Model, "the helper @" + Name +
                      " needs this rule, and so would call itself");
  auto Call = E.make<LLVM::CallOp>(Use.getResultTypes(), Name, Use.getInputs());
  if (Entry.Helper->hasAttr("pure"))
    markPure(Call);
  E.discard(Op);
  return Call;
}

/// An op that is right at the example types may be wrong at others.
static LogicalResult verifyInstance(Match &M, Operation *Op, Operation *Model) {
  Location Source = Op->getLoc();
  Op->setLoc(Model->getLoc());
  LogicalResult Result = Op->getName().verifyInvariants(Op);
  Op->setLoc(Source);
  if (failed(Result))
    M.fail(M.Applied->Op, "@" + M.Applied->Name +
                              " is ill-typed at the types that it matched");
  return Result;
}

static bool hasLanes(Operation *Op) {
  if (Op->getNumResults() != 1)
    return false;
  Type T = Op->getResult(0).getType();
  return isa<VectorType>(T) ||
         (getBitCount(T) && isa<LLVM::LLVMStructType>(T) &&
          llvm::all_of(getMembers(T), llvm::IsaPred<VectorType>));
}

void Expansion::build(Operation *Model) {
  if (bindStatic(Model))
    return;
  if (isa<JoinOp, PartOp, RepeatOp>(Model))
    return M.bind(Model->getResult(0), buildBits(Model));
  Operation *Op = instantiate(Model);
  if (isa<UseOp>(Op))
    Op = makeHelperCall(Op, Model);

  // Between generic types, an extension may turn out to be none.
  if (isa<LLVM::ZExtOp, LLVM::SExtOp, LLVM::TruncOp, LLVM::FPExtOp,
          LLVM::FPTruncOp>(Op) &&
      Op->getNumOperands() == 1 &&
      llvm::equal(Op->getOperandTypes(), Op->getResultTypes())) {
    M.bind(Model->getResult(0), Op->getOperand(0));
    return E.discard(Op);
  }
  if (E.Book.hasFailed() || failed(verifyInstance(M, Op, Model)))
    return E.discard(Op);
  auto Slot = dyn_cast<LLVM::AllocaOp>(Op);
  if (Slot && getConstant(Slot.getArraySize()))
    M.bind(Model->getResult(0), Slots.emplace_back(E.takeSlot(Slot)));
  else
    bind(Model->getResults(), E.emit(Op));
}

//===--- Blocks -----------------------------------------------------------===//

void Expansion::leaveFor(Block *Target, ValueRange Passed) {
  auto Header = Headers.find(Target);
  if (Header == Headers.end())
    return Incoming[Target].push_back({E.Current, Values(Passed)});
  if (!Header->second)
    return M.fail(&Target->front(), "this loop is entered only from behind");
  E.emit(E.make<LLVM::BrOp>(Passed, Header->second));
}

void Expansion::finishBlock(Operation *Model) {
  if (isa<YieldOp>(Model))
    return leaveFor(nullptr, lookup(Model->getOperands()));
  if (auto Jump = dyn_cast<LLVM::BrOp>(Model))
    return leaveFor(Jump.getDest(), lookup(Jump.getDestOperands()));
  if (isa<LLVM::UnreachableOp>(Model))
    return E.append(E.make<LLVM::UnreachableOp>());
  if (auto Refuse = dyn_cast<RefuseOp>(Model)) {
    emitError(E.Loc, Refuse.getMessage());
    return E.Book.setFailed();
  }
  if (isa<PerLaneOp>(Model)) {
    if (!hasLanes(M.Subject))
      return M.fail(Model, "the matched op does not give a vector");
    return leaveFor(nullptr, buildPerLane(E, M.Subject));
  }

  auto Branch = cast<BranchOpInterface>(Model);
  Value Condition = M.lookup(Model->getOperand(0));
  auto Follow = [&](unsigned Side) {
    leaveFor(Branch->getSuccessor(Side),
             lookup(Branch.getSuccessorOperands(Side).getForwardedOperands()));
  };
  if (Facts Known = E.getFacts(Condition); Known.getConstant())
    return Follow(getTakenSide(Model, *Known.getConstant()));
  if (isa<LLVM::SwitchOp>(Model))
    return M.fail(Model, "a replacement can switch only on a constant");
  Block *False = E.createBlock(), *True = E.createBlock();
  auto New = E.make<LLVM::CondBrOp>(Condition, True, False);
  New.setBranchWeightsAttr(cast<LLVM::CondBrOp>(Model).getBranchWeightsAttr());
  E.append(New);
  for (unsigned Side : {0, 1}) {
    E.Current = New->getSuccessor(Side);
    Follow(Side);
  }
}

/// Continues where `Edges` meet, and returns what they pass.
Values Expansion::merge(MutableArrayRef<OpenEdge> Edges, bool IsLoop) {
  E.Current = Edges[0].From;
  if (Edges.size() == 1 && !IsLoop)
    return Edges[0].Passed;

  auto JoinFacts = [&](Value Result, auto GetIncoming) {
    if (IsLoop || !isa<IntegerType>(Result.getType()) || getConstant(Result))
      return;
    Facts Known = E.getFacts(GetIncoming(0));
    for (size_t I = 1; I != Edges.size(); ++I)
      Known = Known.join(E.getFacts(GetIncoming(I)));
    E.Around.Known.set(Result, Known);
  };
  SmallVector<Values, 2> Pieces(Edges.size()), Operands(Edges.size());
  for (auto [Edge, Own] : llvm::zip(Edges, Pieces)) {
    E.Current = Edge.From;
    for (Value V : Edge.Passed)
      getPieces(E, V, Own);
    Edge.From = E.Current;
  }
  Block *Meeting = E.createBlock();
  Values Merged = Pieces[0];
  for (auto [Index, Piece] : llvm::enumerate(Merged)) {
    auto GetIncoming = [&, At = Index](size_t I) { return Pieces[I][At]; };
    if (!IsLoop &&
        llvm::all_equal(llvm::map_range(llvm::seq(Edges.size()), GetIncoming)))
      continue;
    Piece = Meeting->addArgument(Piece.getType(), E.Loc);
    JoinFacts(Piece, GetIncoming);
    for (auto [I, Own] : llvm::enumerate(Operands))
      Own.push_back(GetIncoming(I));
  }
  for (auto [Edge, Own] : llvm::zip(Edges, Operands)) {
    E.Current = Edge.From;
    E.append(E.make<LLVM::BrOp>(Own, Meeting));
  }

  E.Current = Meeting;
  Values Results;
  ArrayRef<Value> Rest = Merged;
  for (auto [Index, First] : llvm::enumerate(Edges[0].Passed)) {
    SmallVector<Type> Types;
    getPieceTypes(E, First.getType(), Types);
    Results.push_back(
        buildJoin(E, Rest.take_front(Types.size()), First.getType()));
    Rest = Rest.drop_front(Types.size());
    if (E.isCarried(First.getType()))
      JoinFacts(Results.back(),
                [&, At = Index](size_t I) { return Edges[I].Passed[At]; });
  }
  return Results;
}

/// A replacement may use an input twice, or branch on it, where the op did not.
void Expansion::prepareInputs() {
  for (BlockArgument Example : M.Applied->getPattern().getArguments()) {
    Value Input = M.lookup(Example);
    if (isa_and_present<LLVM::UndefOp, LLVM::PoisonOp>(Input.getDefiningOp()) &&
        isa<IntegerType>(Input.getType()))
      M.bind(Example, E.constant(Input.getType(), 0));
    else if (E.Options.At == Stage::Early &&
             !M.Applied->getReplacement().hasOneBlock())
      M.bind(Example, E.create<LLVM::FreezeOp>(Input));
  }
}

Values Expansion::run() {
  prepareInputs();
  for (Block &Code : M.Applied->getReplacement()) {
    if (!Code.isEntryBlock()) {
      Headers[&Code] = nullptr;
      SmallVector<OpenEdge, 2> Edges = Incoming.lookup(&Code);
      if (Edges.empty())
        continue;
      bool IsLoop = llvm::any_of(Code.getPredecessors(), [&](Block *From) {
        return From == &Code ||
               !(From->isEntryBlock() || Headers.contains(From));
      });
      bind(Code.getArguments(), merge(Edges, IsLoop));
      Headers[&Code] = E.Current;
    }
    for (Operation &Model : Code) {
      if (Model.hasTrait<OpTrait::IsTerminator>())
        finishBlock(&Model);
      else
        build(&Model);
      if (E.Book.hasFailed())
        return {};
    }
  }
  for (Value Slot : Slots)
    E.releaseSlot(Slot);

  MutableArrayRef<OpenEdge> Ends = Incoming[nullptr];
  if (Ends.empty()) {
    E.Current = E.createBlock();
    return llvm::map_to_vector<2>(M.Subject->getResultTypes(), [&](Type T) {
      return E.create<LLVM::PoisonOp>(T);
    });
  }
  for (const OpenEdge &End : Ends) {
    if (!llvm::equal(ValueRange(End.Passed).getTypes(),
                     M.Subject->getResultTypes())) {
      M.fail(M.Applied->Op,
             "@" + M.Applied->Name +
                 " yields other types than the op that it replaces");
      return {};
    }
  }
  return merge(Ends, /*IsLoop=*/false);
}

std::optional<uint64_t> Expansion::price() {
  std::optional<uint64_t> Total = 0;
  SmallVector<Operation *> Trial;
  for (Operation &Model :
       M.Applied->getReplacement().front().without_terminator()) {
    if (!Total || E.Book.hasFailed())
      break;
    if (bindStatic(&Model))
      continue;
    Operation *Op = Trial.emplace_back(instantiate(&Model));
    bind(Model.getResults(), Op->getResults());
    std::optional<uint64_t> Cost = E.Book.getCost(Op);
    Total = Cost ? std::optional(*Total + *Cost) : std::nullopt;
  }
  for (Operation *Op : Trial)
    E.discard(Op);
  return Total;
}

Values sbf::legalize::expand(Emitter &E, Match &Found) {
  return Expansion(E, Found).run();
}

std::optional<uint64_t> sbf::legalize::priceReplacement(Emitter &E,
                                                        Match &Found) {
  return Expansion(E, Found).price();
}

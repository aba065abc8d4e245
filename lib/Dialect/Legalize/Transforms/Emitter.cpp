//===- Emitter.cpp - Folds, keeps or replaces each op of a function -------===//

#include "Dialect/Legalize/Transforms/Emitter.h"

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "LLVMBridge/Switches.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace sbf::legalize;

/// How deeply rules may apply to each other's output.
constexpr size_t MaxDepth = 200;
/// How many rules may apply on behalf of one op of the input.
constexpr unsigned MaxSteps = 100'000;
/// Facts about a product take time that grows with the square of its width.
constexpr unsigned MaxWidth = 1 << 16;
/// What a rewrite is taken to save by absorbing an op that needed a rule.
constexpr uint64_t IllegalOpCost = 10;

namespace {
struct SameComputation : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(const Operation *Op) {
    return OperationEquivalence::computeHash(
        const_cast<Operation *>(Op), OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(const Operation *A, const Operation *B) {
    auto IsOp = [](const Operation *Op) {
      return Op != getEmptyKey() && Op != getTombstoneKey();
    };
    return A == B ||
           (IsOp(A) && IsOp(B) &&
            OperationEquivalence::isEquivalentTo(
                const_cast<Operation *>(A), const_cast<Operation *>(B),
                OperationEquivalence::IgnoreLocations));
  }
};
} // namespace

/// What is valid only below a node of the dominator tree.
struct Emitter::Scopes {
  struct Added {
    SmallVector<Operation *> Ops;
    SmallVector<Value> Origins;
  };
  llvm::DenseSet<Operation *, SameComputation> Available;
  std::vector<Added> Stack;
};

Emitter::Emitter(RuleBook &Book, LLVM::LLVMFuncOp Function,
                 const EmitterOptions &Options)
    : Book(Book), Function(Function), Options(Options),
      Build(Function.getContext()), Loc(Function.getLoc()),
      Scoped(std::make_unique<Scopes>()) {}

Emitter::~Emitter() {
  for (Operation *Op : Discarded)
    Op->dropAllReferences();
  for (Operation *Op : Discarded) {
    Op->dropAllUses();
    Op->destroy();
  }
}

//===--- Building ---------------------------------------------------------===//

void Emitter::append(Operation *Op) {
  Current->push_back(Op);
  if (Op->hasTrait<OpTrait::IsTerminator>())
    FinishedTerminators.insert(Op);
}

void Emitter::discard(Operation *Op) {
  Op->dropAllReferences();
  Discarded.push_back(Op);
}

void Emitter::hoist(Operation *Op) {
  auto &Entry = Function.front().getOperations();
  Entry.insert(
      LastHoisted ? std::next(LastHoisted->getIterator()) : Entry.begin(), Op);
  LastHoisted = Op;
}

Block *Emitter::createBlock() {
  auto *New = new Block();
  Function.getBlocks().insertAfter(Current->getIterator(), New);
  return New;
}

Value Emitter::constant(const APInt &Number) {
  Value &Unique = Constants[Number];
  if (!Unique) {
    Unique = LLVM::ConstantOp::create(
        Build, Build.getUnknownLoc(),
        Build.getIntegerType(Number.getBitWidth()), Number);
    hoist(Unique.getDefiningOp());
  }
  return Unique;
}

Value Emitter::constant(Type T, uint64_t Number) {
  return constant(APInt(64, Number).zextOrTrunc(T.getIntOrFloatBitWidth()));
}

Operation *Emitter::makeLike(Operation *Model, ValueRange Operands,
                             TypeRange Results) {
  Operation *Op = Operation::create(Loc, Model->getName(), Results, Operands,
                                    Model->getRawDictionaryAttrs(),
                                    Model->getPropertiesStorage(), {}, 0);
  if (auto Flagged = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(Op))
    Flagged.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
  else if (auto Exact = dyn_cast<LLVM::ExactFlagInterface>(Op))
    Exact.setIsExact(false);
  else if (auto Disjoint = dyn_cast<LLVM::DisjointFlagInterface>(Op))
    Disjoint.setIsDisjoint(false);
  else if (auto NonNegative = dyn_cast<LLVM::NonNegFlagInterface>(Op))
    NonNegative.setNonNeg(false);
  return Op;
}

Value Emitter::takeSlot(LLVM::AllocaOp Slot) {
  auto *Free = llvm::find_if(FreeSlots, [&](LLVM::AllocaOp Other) {
    return SameComputation::isEqual(Slot, Other);
  });
  if (Free == FreeSlots.end()) {
    hoist(Slot);
    return Slot;
  }
  discard(std::exchange(Slot, *Free));
  FreeSlots.erase(Free);
  return Slot;
}

void Emitter::releaseSlot(Value Slot) {
  FreeSlots.push_back(Slot.getDefiningOp<LLVM::AllocaOp>());
}

Values Emitter::giveUp(Operation *Op) {
  Values Results;
  for (Type T : Op->getResultTypes()) {
    Results.push_back(make<LLVM::PoisonOp>(T));
    hoist(Results.back().getDefiningOp());
  }
  discard(Op);
  return Results;
}

//===--- Deciding ---------------------------------------------------------===//

Values Emitter::fire(Match &Found) {
  const Rule &Applied = *Found.Applied;
  Operation *Op = Found.Subject;
  if (Active.size() >= MaxDepth || ++Steps > MaxSteps) {
    Found.fail(Applied.Op,
               "the rules do not terminate, or the op is too large: @" +
                   Applied.Name + " is applied " +
                   (Steps > MaxSteps ? "after " + Twine(MaxSteps) + " steps"
                                     : Twine(MaxDepth) + " rules deep"));
    return giveUp(Op);
  }
  Fired = true;
  if (Options.OnFire)
    Options.OnFire(Applied, Op);
  Active.push_back(&Applied);
  Values Results = expand(*this, Found);
  Active.pop_back();
  if (Book.hasFailed())
    return giveUp(Op);

  // The expansion may hide what was plain from the op.
  if (isIntegerOp(Op))
    Around.Known.narrow(Results[0], getFacts(Op->getResult(0)));
  if (Active.empty() && Options.At == Stage::Final && Results.size() == 1 &&
      !getConstant(Results[0]) && isMemoryEffectFree(Op) &&
      Around.Origins
          .try_emplace(Results[0], Origin{Op, hasOneRealUse(Op->getResult(0))})
          .second) {
    Scoped->Stack.back().Origins.push_back(Results[0]);
    Discarded.push_back(Op);
  } else {
    discard(Op);
  }
  return Results;
}

std::optional<Values> Emitter::tryRules(Operation *Op, bool OnlyAlways) {
  bool IsEarly = Options.At == Stage::Early;
  for (const Rule *Candidate : Book.lookup(Op).Rules) {
    if (Candidate->IsAlways ? !Active.empty() || Candidate->IsEarly != IsEarly
                            : OnlyAlways)
      continue;
    if ((IsEarly && !Candidate->IsEarly) || Book.isOverridden(*Candidate))
      continue;
    if (Match Found(Book, *Candidate, Op, Around); Found.run())
      return fire(Found);
  }
  return std::nullopt;
}

std::optional<Values> Emitter::tryRewrites(Operation *Op) {
  std::optional<Match> Best;
  int64_t BestGain = 0;
  for (const Rule *Candidate : Book.lookup(Op).Rewrites) {
    Match Found(Book, *Candidate, Op, Around);
    if (Book.isOverridden(*Candidate) || !Found.run())
      continue;
    std::optional<uint64_t> Price = priceReplacement(*this, Found);
    if (!Price)
      continue;
    int64_t Gain = Book.getCost(Op).value_or(0) - *Price;
    for (Operation *Absorbed : Found.Absorbed)
      Gain += Book.getCost(Absorbed).value_or(IllegalOpCost);
    if (Gain > BestGain) {
      BestGain = Gain;
      Best.emplace(std::move(Found));
    }
  }
  return Best ? std::optional(fire(*Best)) : std::nullopt;
}

Values Emitter::keep(Operation *Op) {
  if (Options.At == Stage::CleanUp && Op->getNumResults() &&
      isMemoryEffectFree(Op) && !isa<LLVM::AllocaOp>(Op)) {
    auto [Earlier, IsNew] = Scoped->Available.insert(Op);
    // Sharing a comparison between blocks would make a value of it.
    if (!IsNew && (!Op->getResult(0).getType().isInteger(1) ||
                   (*Earlier)->getBlock() == Current)) {
      discard(Op);
      return Values((*Earlier)->getResults());
    }
    if (IsNew)
      Scoped->Stack.back().Ops.push_back(Op);
  }
  append(Op);
  return Values(Op->getResults());
}

Values Emitter::lower(Operation *Op) {
  if (Options.At == Stage::Final)
    Book.loadSetsFor(Op);
  do {
    if (std::optional<Values> Results = tryRules(Op, /*OnlyAlways=*/false))
      return *Results;
    if (const Rule *Definition = Book.lookup(Op).Definition;
        Definition && isa<UseOp>(Op)) {
      Match Found(Book, *Definition, Op, Around);
      if (Found.run())
        return fire(Found);
      Found.fail(Definition->Op, "@" + Active.back()->Name +
                                     " uses this definition at other types");
      return giveUp(Op);
    }
    if (std::optional<Values> Results = lowerStructure(*this, Op)) {
      discard(Op);
      return *Results;
    }
    if (Options.At == Stage::Early && !isa<UseOp>(Op))
      return keep(Op);
  } while (!Book.hasFailed() && Book.loadAllSets());

  if (!Book.hasFailed()) {
    Book.setFailed();
    InFlightDiagnostic Error = reportIllegal(Book, Op);
    if (!Active.empty())
      Error.attachNote(Active.back()->Op->getLoc()) << "this rule needs it";
  }
  return giveUp(Op);
}

void Emitter::emitTerminator(Operation *Op) {
  if (isa<LLVM::CondBrOp, LLVM::SwitchOp>(Op)) {
    if (Facts Known = getFacts(Op->getOperand(0)); Known.getConstant()) {
      Operation *Old = Op;
      Op = makeJump(Build, Old, *Known.getConstant());
      discard(Old);
    }
  }
  if (Options.At == Stage::Final)
    lowerTerminator(*this, Op);
  else
    append(Op);
}

Values Emitter::emit(Operation *Op) {
  if (Op->hasTrait<OpTrait::IsTerminator>()) {
    emitTerminator(Op);
    return Values(Op->getResults());
  }
  if (!Book.hasFailed() && llvm::any_of(Op->getResultTypes(), [](Type T) {
        return isa<IntegerType>(T) && T.getIntOrFloatBitWidth() > MaxWidth;
      })) {
    Book.setFailed();
    InFlightDiagnostic Error =
        emitError(Loc) << "integers of more than " << MaxWidth
                       << " bits are not supported; use an array of words";
    if (!Active.empty())
      Error.attachNote(Active.back()->Op->getLoc()) << "this rule needs one";
  }
  if (Book.hasFailed())
    return giveUp(Op);
  if (isa<LLVM::ConstantOp>(Op)) {
    if (std::optional<APInt> Number = getConstant(Op->getResult(0))) {
      discard(Op);
      return {constant(*Number)};
    }
  }
  // Early on, folding the input is LLVM's job.
  bool MayFold = Options.At != Stage::Early || !Active.empty();
  if (Value Simpler = MayFold ? simplify(*this, Op) : nullptr) {
    discard(Op);
    return {Simpler};
  }
  if (!MayFold && isIntegerOp(Op))
    Around.Known.set(Op->getResult(0), Around.Known.infer(Op));
  if (Options.Intercept)
    if (std::optional<Values> Results = Options.Intercept(*this, Op))
      return *Results;

  if (Options.At != Stage::CleanUp) {
    if (!Book.isLegal(Op))
      return lower(Op);
    if (Options.At == Stage::Final && isa<LLVM::CallOp>(Op))
      Book.loadSetsFor(Op);
    if (Book.lookup(Op).HasAlwaysRule)
      if (std::optional<Values> Results = tryRules(Op, /*OnlyAlways=*/true))
        return *Results;
  }
  // The clean-up can no longer see the ops that rules have replaced.
  auto WasReplaced = [&](Value V) { return Around.Origins.contains(V); };
  if (Options.UseRewrites &&
      (Options.At == Stage::CleanUp ||
       (Active.empty() && llvm::any_of(Op->getOperands(), WasReplaced))))
    if (std::optional<Values> Results = tryRewrites(Op))
      return *Results;
  return keep(Op);
}

//===--- Walking ----------------------------------------------------------===//

void Emitter::assume(Value Condition, bool Holds, unsigned Budget) {
  Around.Known.narrow(Condition, Facts(APInt(1, Holds)));
  Operation *Op = Around.Origins.lookup(Condition).Op;
  if (!isa_and_present<LLVM::ICmpOp>(Op))
    Op = Condition.getDefiningOp();
  if (!Op || !Budget)
    return;
  if (auto Compare = dyn_cast<LLVM::ICmpOp>(Op)) {
    Predicate P = getPredicate(Compare);
    Around.Known.assume(Holds ? P : llvm::CmpInst::getInversePredicate(P),
                        Compare.getLhs(), Compare.getRhs());
  } else if (Holds ? isa<LLVM::AndOp>(Op) : isa<LLVM::OrOp>(Op)) {
    for (Value Operand : Op->getOperands())
      assume(Operand, Holds, Budget - 1);
  }
}

void Emitter::inferArguments(Block *Source) {
  if (Source->hasNoPredecessors() ||
      !llvm::all_of(Source->getUsers(), [&](Operation *Branch) {
        return FinishedTerminators.contains(Branch) &&
               isa<BranchOpInterface>(Branch);
      }))
    return;
  for (BlockArgument Argument : Source->getArguments()) {
    if (!isa<IntegerType>(Argument.getType()))
      continue;
    std::optional<Facts> Known;
    for (BlockOperand &Edge : Source->getUses()) {
      Facts Incoming = getFacts(getPassedValues(Edge)[Argument.getArgNumber()]);
      Known = Known ? Known->join(Incoming) : Incoming;
    }
    Around.Known.set(Argument, *Known);
  }
  if (!Source->hasOneUse())
    return;
  if (auto Branch = dyn_cast<LLVM::CondBrOp>(*Source->getUsers().begin()))
    assume(Branch.getCondition(), Branch.getTrueDest() == Source, 3);
}

void Emitter::visit(Operation *Op, bool IsInEntry) {
  Op->remove();
  Loc = Op->getLoc();
  Steps = 0;
  // A slot is static only in the entry block, which a rule may split.
  if (auto Slot = dyn_cast<LLVM::AllocaOp>(Op); Slot && IsInEntry) {
    if (std::optional<APInt> Count = getConstant(Slot.getArraySize())) {
      if (isCarried(Slot.getArraySize().getType()))
        Slot.setOperand(constant(Count->trunc(64)));
      return hoist(Op);
    }
  }
  Values Results = emit(Op);
  if (!llvm::equal(Results, Op->getResults()))
    Op->replaceAllUsesWith(Results);
}

void Emitter::visit(Block *Source) {
  inferArguments(Source);
  // Moving the ops back one by one spares every rule a split of the block.
  Block Pending;
  Pending.getOperations().splice(Pending.end(), Source->getOperations());
  Current = Source;
  while (!Pending.empty())
    visit(&Pending.front(), Source->isEntryBlock());
}

LogicalResult Emitter::run() {
  if (Options.At == Stage::Final) {
    // The blocks that an expansion adds hold no further switch.
    for (Block &Code : llvm::make_early_inc_range(Function.getBody()))
      if (auto Switch = dyn_cast<LLVM::SwitchOp>(Code.getTerminator());
          Switch && !Book.isLegal(Switch.getValue().getType()))
        expandSwitch(Switch);
    splitSignatures(*this);
  }
  if (Function.isExternal())
    return success();

  // Children in reverse post-order, so that only back edges come late.
  DominanceInfo Dominance;
  llvm::DenseMap<Block *, SmallVector<Block *, 2>> Children;
  if (!Function.getBody().hasOneBlock())
    for (Block *Code : llvm::post_order(&Function.front()))
      if (auto *Parent = Dominance.getNode(Code)->getIDom())
        Children[Parent->getBlock()].push_back(Code);

  // Null stands for the end of a scope.
  SmallVector<Block *> Worklist{&Function.front()};
  while (!Worklist.empty() && !Book.hasFailed()) {
    if (Block *Code = Worklist.pop_back_val()) {
      Around.Known.enterScope();
      Scoped->Stack.emplace_back();
      visit(Code);
      Worklist.push_back(nullptr);
      llvm::append_range(Worklist, Children.lookup(Code));
      continue;
    }
    for (Operation *Op : Scoped->Stack.back().Ops)
      Scoped->Available.erase(Op);
    for (Value Replacement : Scoped->Stack.back().Origins)
      Around.Origins.erase(Replacement);
    Scoped->Stack.pop_back();
    Around.Known.leaveScope();
  }
  return failure(Book.hasFailed());
}

FailureOr<bool> sbf::legalize::sweep(RuleBook &Book, LLVM::LLVMFuncOp Function,
                                     const EmitterOptions &Options) {
  removeUnreachableBlocks(Function.getBody());
  bool Fired;
  {
    Emitter E(Book, Function, Options);
    if (failed(E.run()))
      return failure();
    Fired = E.hasFired();
  }
  if (!Function.isExternal())
    removeDeadCode(Function.getBody());
  return Fired;
}

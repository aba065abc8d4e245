//===- Conditions.cpp - Spells what checks require, in the author's terms -===//
//
// What has no short spelling, such as a hash, becomes "...".
//
//===----------------------------------------------------------------------===//

#include "Conditions.h"

#include "Dialect/Kernel/Analysis/DemandedBits.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "Reports.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

constexpr size_t MaxLength = 200, KeySize = 32;

/// The error with which a block fails by itself, if it does.
static ErrorAttr getFailure(Block &B) {
  for (CheckOp Check : B.getOps<CheckOp>())
    if (matchPattern(Check.getCondition(), m_Zero()))
      return Check.getError();
  auto Fail = dyn_cast<FailOp>(B.back());
  return Fail ? Fail.getError() : ErrorAttr();
}

Conditions::Conditions(FuncOp Function, ArrayRef<Term> Arguments) {
  for (auto [Parameter, Given] : llvm::zip(Function.getArguments(), Arguments))
    Known[Parameter] = Given;
  SmallVector<Block *> Pending;
  for (Block &B : Function.getBody()) {
    Failing.insert(&B);
    if (isa<ReturnOp>(B.back()) && !getFailure(B)) {
      Pending.push_back(&B);
      LastCommon = LastCommon
                       ? Dominance.findNearestCommonDominator(LastCommon, &B)
                       : &B;
    }
  }
  while (!Pending.empty())
    if (Block *B = Pending.pop_back_val(); !getFailure(*B) && Failing.erase(B))
      llvm::append_range(Pending, B->getPredecessors());
  // The second round knows what a loop carries back to its head.
  spellValues(Function);
  spellValues(Function);
}

static Term shorten(const Term &Whole) {
  return Whole.Text.size() > MaxLength ? Term{"...", Whole.Accounts} : Whole;
}

/// In an order that meets operands first, so that nothing recurses deeply.
void Conditions::spellValues(FuncOp Function) {
  auto Define = [&](Value V, const Term &Spelled) {
    Known[V] = shorten(Spelled);
    if (V.getType().isInteger(1))
      for (bool Holds : {false, true}) {
        Term Truth = shorten(spellNewTruth({V, Holds}));
        Truths[Holds][V] = Truth;
      }
  };
  for (Block *B :
       llvm::ReversePostOrderTraversal<Block *>(&Function.getBody().front())) {
    for (BlockArgument Variable : B->getArguments())
      Define(Variable,
             B->isEntryBlock() ? spell(Variable) : spellVariable(Variable));
    for (Operation &Op : *B)
      for (Value Result : Op.getResults())
        Define(Result, spellOp(&Op));
  }
}

bool Conditions::isAlwaysRun(Block *B) const {
  return LastCommon && Dominance.dominates(B, LastCommon);
}

std::optional<Conditions::Fact> Conditions::getEntryFact(Block *B) const {
  Block *Before = B->getSinglePredecessor();
  auto Branch = Before ? dyn_cast<cf::CondBranchOp>(Before->back()) : nullptr;
  if (!Branch || fails(Branch.getTrueDest()) || fails(Branch.getFalseDest()))
    return std::nullopt;
  return Fact(Branch.getCondition(), Branch.getTrueDest() == B);
}

SmallVector<std::string> Conditions::getContext(Block *B) {
  SmallVector<std::string> Context;
  for (; !isAlwaysRun(B); B = Dominance.getNode(B)->getIDom()->getBlock())
    if (std::optional<Fact> Entered = getEntryFact(B)) {
      Term Part = spellTruth(*Entered);
      Context.push_back(Part.Is == Term::Logical ? "(" + Part.Text + ")"
                                                 : Part.Text);
    }
  std::reverse(Context.begin(), Context.end());
  return Context;
}

/// Whether the declared types of its operands already decide a comparison.
static bool isTrueByType(Value Condition) {
  auto Compare = Condition.getDefiningOp<CmpOp>();
  auto GetRange = [](Value V) {
    if (auto Constant = V.getDefiningOp<ConstantOp>())
      return Interval::ofConstant(Constant.getValue());
    auto Exact = V.getDefiningOp<ExactOp>();
    return Exact ? Interval::ofType(Exact.getInput().getType())
                 : Interval::all();
  };
  return Compare &&
         !(getOrder(GetRange(Compare.getLhs()), GetRange(Compare.getRhs())) &
           ~getOrder(Compare.getPredicate()));
}

std::optional<Requirement> Conditions::getRequirement(Operation *Op) {
  Requirement Found{Op, {}, {}};
  if (auto Check = dyn_cast<CheckOp>(Op)) {
    if (isTrueByType(Check.getCondition()) ||
        Check.getError() ==
            ErrorAttr::get(Op->getContext(), BuiltinError::IndexError))
      return std::nullopt;
    Found.Condition = spellTruth({Check.getCondition(), true});
    Found.Errors.insert(Check.getError());
    return Found;
  }
  if (auto Validate = dyn_cast<ValidateOp>(Op)) {
    Found.Condition = spell(Op->getOperand(0));
    Found.Condition.Text += " holds valid fields";
    Found.Errors.insert(Validate.getError());
    return Found;
  }
  auto Branch = dyn_cast<cf::CondBranchOp>(Op);
  if (!Branch)
    return std::nullopt;
  // A search may go on after a mismatch, but only a match leads out of it.
  auto Compare = Branch.getCondition().getDefiningOp<BytesCmpOp>();
  Block *Match = Branch.getTrueDest();
  bool EndsSearch = Compare && Compare.getPredicate() == Predicate::eq &&
                    Match->getSinglePredecessor() && endsLoop(Match);
  if (!EndsSearch && fails(Match) == fails(Branch.getFalseDest()))
    return std::nullopt;
  bool Holds = !fails(Match);
  Found.Condition = spellTruth({Branch.getCondition(), Holds});
  SetVector<Block *> Doomed;
  Doomed.insert(Holds ? Branch.getFalseDest() : Match);
  for (size_t Next = 0; Next < Doomed.size(); ++Next)
    if (ErrorAttr Error = getFailure(*Doomed[Next]))
      Found.Errors.insert(Error);
    else if (Doomed[Next] != Op->getBlock())
      Doomed.insert_range(Doomed[Next]->getSuccessors());
  return Found;
}

/// Whether `Exit` is the only way to a return from the branch before it.
bool Conditions::endsLoop(Block *Exit) const {
  constexpr size_t MaxBlocks = 256;
  SetVector<Block *> Reached;
  Reached.insert(Exit->getSinglePredecessor());
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    if (Next == MaxBlocks || isa<ReturnOp>(Reached[Next]->back()))
      return false;
    for (Block *After : Reached[Next]->getSuccessors())
      if (After != Exit && !fails(After))
        Reached.insert(After);
  }
  return !fails(Exit);
}

//===--- Truth values -----------------------------------------------------===//

static Term join(ArrayRef<Term> Parts, StringRef Separator, Term::Category Is) {
  Term Whole{"", {}, Is};
  for (const Term &Part : Parts) {
    bool NeedsBrackets =
        Is != Term::Atom && (Part.Is == Term::Logical || Part.Is == Is);
    Whole.Text += (&Part == Parts.begin() ? "" : Separator.str()) +
                  (NeedsBrackets ? "(" + Part.Text + ")" : Part.Text);
    Whole.Accounts.insert(Part.Accounts.begin(), Part.Accounts.end());
  }
  return Whole;
}

/// That all of `Facts` hold, or else that one does not.
Term Conditions::spellAll(ArrayRef<Fact> Facts, bool Holds) {
  SmallVector<Term> Parts;
  for (auto [Truth, IsTrue] : Facts)
    Parts.push_back(spellTruth({Truth, IsTrue == Holds}));
  return join(Parts, Holds ? " and " : " or ", Term::Logical);
}

/// `and` and `or` give a constant on every path but the one that evaluates all
/// their operands.
std::optional<Term> Conditions::spellShortCircuit(BlockArgument Result,
                                                  bool Holds) {
  SmallVector<OpOperand *> Computed;
  SmallVector<bool> Constants;
  forEachIncoming(Result, [&](OpOperand &Use) {
    if (matchPattern(Use.get(), m_Constant()))
      Constants.push_back(matchPattern(Use.get(), m_One()));
    else
      Computed.push_back(&Use);
  });
  if (Computed.size() != 1 || Constants.empty() || !llvm::all_equal(Constants))
    return std::nullopt;
  bool IsOr = Constants.front();
  SmallVector<Fact> Facts = {{Computed[0]->get(), !IsOr}};
  Block *Start = Dominance.getNode(Result.getOwner())->getIDom()->getBlock();
  for (Block *B = Computed[0]->getOwner()->getBlock(); B != Start;
       B = Dominance.getNode(B)->getIDom()->getBlock()) {
    // Paths that meet with no value may be those of an unspelled condition.
    if (B == Result.getOwner() ||
        (!B->getSinglePredecessor() && B->args_empty()))
      return std::nullopt;
    if (std::optional<Fact> Entered = getEntryFact(B))
      Facts.push_back(*Entered);
  }
  std::reverse(Facts.begin(), Facts.end());
  return spellAll(Facts, Holds != IsOr);
}

Term Conditions::spellComparison(Operation *Op, Predicate Relation,
                                 bool Holds) {
  Term Left = spell(Op->getOperand(0));
  Term Right = spell(Op->getOperand(1));
  unsigned Order = Holds ? getOrder(Relation) : AnyOrder & ~getOrder(Relation);
  if (Right.Text == "0" && (Order == Equal || Order == (Less | Greater))) {
    auto Exact = Op->getOperand(0).getDefiningOp<ExactOp>();
    if (Exact && Exact.getInput().getType().isInteger(1))
      return spellTruth({Exact.getInput(), Order != Equal});
    if (Left.Is == Term::Record)
      return {Left.Text + (Order == Equal ? " is None" : " is not None"),
              Left.Accounts, Term::Compound};
  }
  if (Left.Is == Term::Record && Right.Is == Term::Record)
    return join({Left, Right}, Order == Equal ? " is " : " is not ",
                Term::Compound);
  constexpr StringLiteral ByOrder[] = {
      "", " < ", " == ", " <= ", " > ", " != ", " >= "};
  Term Whole = join({Left, Right}, ByOrder[Order], Term::Logical);
  Whole.Is = Term::Compound;
  return Whole;
}

Term Conditions::spellTruth(Fact Wanted) {
  return Truths[Wanted.second].lookup(Wanted.first);
}

Term Conditions::spellNewTruth(Fact Wanted) {
  auto [Truth, Holds] = Wanted;
  Operation *Op = Truth.getDefiningOp();
  if (auto Compare = dyn_cast_or_null<CmpOp>(Op))
    return spellComparison(Op, Compare.getPredicate(), Holds);
  if (auto Compare = dyn_cast_or_null<BytesCmpOp>(Op))
    return spellComparison(Op, Compare.getPredicate(), Holds);
  if (isa_and_nonnull<arith::XOrIOp>(Op) &&
      matchPattern(Op->getOperand(1), m_One()))
    return spellTruth({Op->getOperand(0), !Holds});
  if (isa_and_nonnull<arith::AndIOp, arith::OrIOp>(Op)) {
    bool IsAnd = isa<arith::AndIOp>(Op);
    return spellAll({{Op->getOperand(0), IsAnd}, {Op->getOperand(1), IsAnd}},
                    Holds == IsAnd);
  }
  if (!Op && !Truth.getParentBlock()->isEntryBlock())
    if (auto Whole = spellShortCircuit(cast<BlockArgument>(Truth), Holds))
      return *Whole;
  Term Plain = spell(Truth);
  return Holds ? Plain : join({{"not"}, Plain}, " ", Term::Compound);
}

//===--- Other values -----------------------------------------------------===//

Term Conditions::spellCall(StringRef Name, ValueRange Operands) {
  Term Call =
      join(llvm::map_to_vector(Operands, [&](Value V) { return spell(V); }),
           ", ", Term::Atom);
  Call.Text = (Name + "(" + Call.Text + ")").str();
  return Call;
}

Term Conditions::spellVariable(BlockArgument Variable) {
  SmallVector<Term> Sources;
  std::string Choice;
  forEachIncoming(Variable, [&](OpOperand &Use) {
    Sources.push_back(spell(Use.get()));
    // The result of a search depends on what it compares.
    Block *From = Use.getOwner()->getBlock();
    std::optional<Fact> Entered = getEntryFact(From);
    if (Entered && Entered->first.getDefiningOp<BytesCmpOp>() &&
        !Dominance.dominates(From, Variable.getOwner()))
      Choice = Sources.emplace_back(spellTruth(*Entered)).Text;
  });
  Term Whole = join(Sources, "", Term::Atom);
  // An optional is its payload, or else a stand-in that is never read.
  for (const Term &Source : Sources)
    if (Source.Is == Term::Payload && Sources.size() == 2)
      return {Source.Text, Whole.Accounts};
  auto Name = dyn_cast<NameLoc>(Variable.getLoc());
  Whole.Text = Name             ? Name.getName().str()
               : Choice.empty() ? "..."
                                : "search(" + Choice + ")";
  return Whole;
}

/// An account's parts are named as in sbf/accounts.py.
Term Conditions::spellMemory(Operation *Op) {
  Term Base = spell(Op->getOperand(0));
  auto Member = [&](const Twine &Suffix) {
    return Term{(Base.Text + Suffix).str(), Base.Accounts};
  };
  if (auto Field = dyn_cast<FieldOp>(Op)) {
    auto Struct = dyn_cast<StructType>(Field.getBase().getType().getPointee());
    // A tuple of one is a fixed-point number.
    if (!Struct)
      return getFields(Field.getBase().getType().getPointee()).size() == 1
                 ? Member("")
                 : Member("[" + Twine(Field.getPosition()) + "]");
    StringRef Name = Struct.getFieldNames()[Field.getPosition()];
    if (Name == "_header")
      return Member("");
    if (Name == "owner" && Struct.getName() == "_Header")
      return Member(".owner_program");
    return Member("." + (Name == "_tag" ? "discriminator" : Name));
  }
  if (auto Step = dyn_cast<OffsetOp>(Op)) {
    auto Bytes = Step.getOffset().getDefiningOp<ConstantOp>();
    if (Base.Is == Term::Record && Bytes)
      Base.Offset += Bytes.getValue().trySExtValue().value_or(0);
    else if (Base.Is != Term::Table)
      return Member("[...]");
    return Base;
  }
  if (isa<sbf::LoadOp>(Op) && Base.Is == Term::Table)
    return {Base.Text + "[...]", Base.Accounts, Term::Record};
  if (Base.Is != Term::Record || !Base.Offset)
    return Base;
  constexpr int64_t Uses = 7, DataLength = 80, Data = 88;
  return Base.Offset == Uses         ? Member(".uses")
         : Base.Offset == DataLength ? Member(".data_length")
         : Base.Offset == Data ? Member(".unchecked_data")
                               : Member(".record[" + Twine(Base.Offset) + "]");
}

Term Conditions::spellOp(Operation *Op) {
  if (auto Constant = dyn_cast<ConstantOp>(Op))
    return {llvm::toString(Constant.getValue(), 10, /*Signed=*/true)};
  if (auto Constant = dyn_cast<BytesConstantOp>(Op)) {
    StringRef Bytes = Constant.getValue();
    return {Bytes.size() == KeySize ? toBase58(Bytes)
                                    : "0x" + llvm::toHex(Bytes, true)};
  }
  if (isa<CmpOp, BytesCmpOp>(Op))
    return spellNewTruth({Op->getResult(0), true});
  if (isa<FieldOp, OffsetOp, RefAtOp, BytesAtOp, sbf::LoadOp>(Op))
    return spellMemory(Op);
  if (isa<ExactOp, NarrowOp, LoadOp, BytesViewOp, ContentsOp, AddressOfOp,
          ToMachineOp, FromMachineOp, LLVM::PtrToIntOp>(Op) ||
      (isa<BytesConcatOp>(Op) && Op->getNumOperands() == 1))
    return spell(Op->getOperand(0));
  if (isa<LengthOp, BytesLengthOp>(Op))
    return spellCall("len", Op->getOperand(0));
  if (isa<ElementOp, BytesIndexOp, BytesSliceOp>(Op)) {
    Term Whole = spell(Op->getOperand(0));
    auto Ref = dyn_cast<RefType>(Op->getOperand(0).getType());
    auto List = Ref ? dyn_cast<kernel::VectorType>(Ref.getPointee()) : nullptr;
    if (List && List.getKind() == VectorKind::Option)
      return {Whole.Text, Whole.Accounts, Term::Payload};
    Whole.Text +=
        "[" + spell(Op->getOperand(1)).Text +
        (isa<BytesSliceOp>(Op) ? ":" + spell(Op->getOperand(2)).Text + "]"
                               : "]");
    return Whole;
  }
  if (StringRef Sign = getOperatorSign(Op); !Sign.empty())
    return join({spell(Op->getOperand(0)), spell(Op->getOperand(1))},
                (" " + Sign + " ").str(), Term::Compound);
  if (auto Call = dyn_cast<CallOp>(Op))
    return spellCall(Call.getCallee(), Call.getInputs());
  return Op->getNumOperands()
             ? spellCall(Op->getName().stripDialect(), Op->getOperands())
             : Term();
}

StringRef sbf::kernel::getOperatorSign(Operation *Op) {
  return llvm::StringSwitch<StringRef>(Op->getName().getStringRef())
      .Case(AddOp::getOperationName(), "+")
      .Case(SubOp::getOperationName(), "-")
      .Case(MulOp::getOperationName(), "*")
      .Case(FloorDivOp::getOperationName(), "//")
      .Case(ModOp::getOperationName(), "%")
      .Case(PowOp::getOperationName(), "**")
      .Case(ShlOp::getOperationName(), "<<")
      .Case(ShrOp::getOperationName(), ">>")
      .Case(AndOp::getOperationName(), "&")
      .Case(OrOp::getOperationName(), "|")
      .Case(XorOp::getOperationName(), "^")
      .Default("");
}

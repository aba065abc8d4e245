//===- LoopBounds.cpp - How often loops run, and how far variables get ----===//
//
// A variable that moves the same way on every trip bounds the trips by the size
// of its range. The trips then bound the variables that grow by additions.
//
//===----------------------------------------------------------------------===//

#include "RangeGraph.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

static ArrayRef<RangeNode *> getInitial(const RangeNode *Variable) {
  return ArrayRef(Variable->Inputs).take_front(Variable->NumInitial);
}

static ArrayRef<RangeNode *> getCarried(const RangeNode *Variable) {
  return ArrayRef(Variable->Inputs).drop_front(Variable->NumInitial);
}

static Interval upTo(const Bound &Hi) { return {makeBound(0), Hi}; }

/// The node of which `Node` is only a refinement.
static const RangeNode *stripRefinements(const RangeNode *Node) {
  constexpr unsigned MaxSteps = 100;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    if (Node->Is != RangeNode::Refine &&
        (Node->Is != RangeNode::Join || Node->Inputs.size() != 1))
      break;
    Node = Node->Inputs[0];
  }
  return Node;
}

static bool isDivision(const RangeNode *Node) {
  return Node->Is == RangeNode::Arithmetic &&
         (Node->Code == Opcode::Shr || Node->Code == Opcode::FloorDiv);
}

/// The least by which `Node` multiplies or divides its first input; 1 or less
/// if it does neither.
static Bound getFactor(const RangeNode *Node) {
  if (Node->Is != RangeNode::Arithmetic)
    return makeBound(1);
  const Bound &Operand = Node->Inputs[1]->Limit.Lo;
  if (Node->Code == Opcode::Mul || Node->Code == Opcode::FloorDiv)
    return Operand;
  if ((Node->Code == Opcode::Shl || Node->Code == Opcode::Shr) && Operand >= 0)
    return powerOfTwo(Operand.getLimitedValue(ExactBits));
  return makeBound(1);
}

//===--- Trip counts ------------------------------------------------------===//

namespace {

/// Bounds the difference between other nodes and one loop variable, within one
/// trip of its loop.
class Progress {
public:
  using StepMap = DenseMap<const RangeNode *, Interval>;

  /// `Steps` has what one trip adds to each variable of the inner loops.
  Progress(const RangeNode *Variable, const StepMap &Steps)
      : Variable(Variable), Steps(Steps) {}

  Interval ofAny(ArrayRef<RangeNode *> Nodes) {
    Interval Result;
    for (const RangeNode *Node : Nodes)
      Result = Result.join(of(Node));
    return Result;
  }

  Interval of(const RangeNode *Node);

private:
  Interval compute(const RangeNode *Node);
  Interval computeArithmetic(const RangeNode *Node);
  /// The progress of a node that stands in `Order` to `Other`.
  Interval beside(unsigned Order, const RangeNode *Other) {
    return of(Other) + refine(Interval::all(), Order, Interval(0, 0));
  }

  const RangeNode *Variable;
  const StepMap &Steps;
  StepMap Known;
};

} // namespace

Interval Progress::of(const RangeNode *Node) {
  constexpr unsigned MaxNodes = 500;
  if (Node == Variable)
    return Interval(0, 0);
  if (Node->Component != Variable->Component || Node->Index < Variable->Index ||
      Known.size() > MaxNodes)
    return Interval::all();
  if (auto [It, IsNew] = Known.try_emplace(Node, Interval::all()); !IsNew)
    return It->second;
  Interval Result = compute(Node).saturate();
  return Known[Node] = Result;
}

Interval Progress::compute(const RangeNode *Node) {
  switch (Node->Is) {
  case RangeNode::Join:
    return ofAny(Node->Inputs);
  case RangeNode::Select:
    return ofAny(ArrayRef(Node->Inputs).drop_front());
  case RangeNode::Refine: {
    Interval Result =
        of(Node->Inputs[0])
            .meet(beside(Node->Tested, Node->Inputs[1]).saturate());
    // A quotient that is found to be positive is less than its dividend.
    const RangeNode *Origin = stripRefinements(Node);
    if (Node->Limit.Lo >= 1 && isDivision(Origin) && getFactor(Origin) >= 2)
      return Result.meet(beside(Less, Origin->Inputs[0]).saturate());
    return Result;
  }
  case RangeNode::LoopVariable:
    if (Node->Loop->Depth <= Variable->Loop->Depth || !Steps.contains(Node))
      return Interval::all();
    return ofAny(getInitial(Node)) +
           (Steps.at(Node).join(Interval(0, 0)) * upTo(Node->Loop->Trips))
               .saturate();
  case RangeNode::Arithmetic:
    return computeArithmetic(Node);
  default:
    return Interval::all();
  }
}

Interval Progress::computeArithmetic(const RangeNode *Node) {
  const RangeNode *Lhs = Node->Inputs[0];
  const RangeNode *Rhs = Node->Inputs[1];
  const Interval &A = Lhs->Limit;
  const Interval &B = Rhs->Limit;
  auto Both = [](const Interval &X, const Interval &Y) {
    return X.saturate().meet(Y.saturate());
  };
  auto If = [&](bool Holds, unsigned Order, const RangeNode *Other) {
    return Holds ? beside(Order, Other) : Interval::all();
  };
  auto Grows = [](const Interval &Scaled, bool ByMoreThanOne) -> unsigned {
    return Scaled.Lo >= 1 && ByMoreThanOne ? Greater : Greater | Equal;
  };
  switch (Node->Code) {
  case Opcode::Add:
    return Both(of(Lhs) + B, of(Rhs) + A);
  case Opcode::Sub:
    return of(Lhs) - B;
  case Opcode::Mul:
    return Both(If(A.Lo >= 0 && B.Lo >= 1, Grows(A, B.Lo >= 2), Lhs),
                If(A.Lo >= 1 && B.Lo >= 0, Grows(B, A.Lo >= 2), Rhs));
  case Opcode::Shl:
    return If(A.Lo >= 0, Grows(A, B.Lo >= 1), Lhs);
  case Opcode::Shr:
    return If(A.Lo >= 0, reverseOrder(Grows(A, B.Lo >= 1)), Lhs);
  case Opcode::FloorDiv:
    return If(A.Lo >= 0 && B.Lo >= 0, reverseOrder(Grows(A, B.Lo >= 2)), Lhs);
  case Opcode::Mod:
    return If(B.Lo >= 1, Less, Rhs);
  case Opcode::And:
    return Both(If(A.Lo >= 0, Less | Equal, Lhs),
                If(B.Lo >= 0, Less | Equal, Rhs));
  case Opcode::Min:
  case Opcode::Max:
    return of(Lhs).join(of(Rhs));
  default:
    return Interval::all();
  }
}

/// By what factor `Next` is at least larger or smaller than a positive
/// `Variable`; 1 or less if that is unknown.
static Bound getRatio(const RangeNode *Next, const RangeNode *Variable) {
  const RangeNode *Origin = stripRefinements(Next);
  if (Origin->Is != RangeNode::Arithmetic ||
      (Origin->Inputs[0]->Limit.Lo < 1 && Next->Limit.Lo < 1) ||
      stripRefinements(Origin->Inputs[0]) != Variable)
    return makeBound(1);
  return getFactor(Origin);
}

/// The trips that a variable allows, given what each one adds to it.
static Bound countTrips(const RangeNode *Variable, const Interval &Step) {
  const Interval &Values = Variable->Limit;
  if (Values.isEmpty() || Step.isEmpty())
    return makeBound(0);
  if (!Values.isBounded() || Step.contains(Interval(0, 0)))
    return Interval::all().Hi;
  Bound Trips = (Values.Hi - Values.Lo) / absolute(Step).Lo;
  Bound Ratio = Interval::all().Hi;
  for (const RangeNode *Next : getCarried(Variable))
    Ratio = std::min(Ratio, getRatio(Next, Variable));
  if (Ratio < 2)
    return Trips;
  int64_t Digits = 0;
  for (Bound Left = Values.Hi; Left > 0; Left /= Ratio)
    ++Digits;
  return std::min(Trips, makeBound(Digits));
}

/// Whether, however control reaches them, one of `Nodes` has moved from its
/// variable. `Budget` limits the paths that are followed.
static bool doesOneMove(MutableArrayRef<Progress> Cursors,
                        ArrayRef<const RangeNode *> Nodes, unsigned &Budget) {
  const RangeNode *Latest = nullptr;
  for (auto [Cursor, Node] : llvm::zip(Cursors, Nodes)) {
    if (!Cursor.of(Node).contains(Interval(0, 0)))
      return true;
    const RangeNode *Origin = stripRefinements(Node);
    if (Origin->Is == RangeNode::Join && Origin->Merge &&
        (!Latest || Origin->Index > Latest->Index))
      Latest = Origin;
  }
  if (!Latest || Budget < Latest->Inputs.size())
    return false;
  Budget -= Latest->Inputs.size();
  for (size_t Edge = 0; Edge < Latest->Inputs.size(); ++Edge) {
    SmallVector<const RangeNode *> Earlier;
    for (const RangeNode *Node : Nodes) {
      const RangeNode *Origin = stripRefinements(Node);
      Earlier.push_back(Origin->Merge == Latest->Merge ? Origin->Inputs[Edge]
                                                       : Node);
    }
    if (!doesOneMove(Cursors, Earlier, Budget))
      return false;
  }
  return true;
}

/// The trips of a loop, such as a merge, in which several bounded variables
/// never turn back, and each trip moves at least one.
static Bound countSharedTrips(const RangeLoop &Loop,
                              const Progress::StepMap &Steps) {
  constexpr unsigned MaxCursors = 8;
  unsigned Budget = 64;
  SmallVector<const RangeNode *> Variables;
  std::vector<Progress> Cursors;
  Bound Total = makeBound(0);
  for (const RangeNode *Variable : Loop.Variables) {
    const Interval &Step = Steps.at(Variable);
    const Interval &Values = Variable->Limit;
    if (Values.isEmpty() || !Values.isBounded() ||
        (Step.Lo < 0 && Step.Hi > 0) || Cursors.size() == MaxCursors)
      continue;
    Variables.push_back(Variable);
    Cursors.emplace_back(Variable, Steps);
    Total += Values.Hi - Values.Lo;
  }
  if (Variables.size() < 2)
    return Interval::all().Hi;
  for (size_t Edge = 0; Edge < getCarried(Variables.front()).size(); ++Edge) {
    SmallVector<const RangeNode *> Next;
    for (const RangeNode *Variable : Variables)
      Next.push_back(getCarried(Variable)[Edge]);
    if (!doesOneMove(Cursors, Next, Budget))
      return Interval::all().Hi;
  }
  return Total;
}

bool kernel::boundTrips(RangeGraph &Graph) {
  bool Changed = false;
  Progress::StepMap Steps;
  for (RangeLoop &Loop : llvm::reverse(Graph.Loops)) {
    Bound Trips = Loop.Trips;
    for (const RangeNode *Variable : Loop.Variables) {
      Interval Step = Progress(Variable, Steps).ofAny(getCarried(Variable));
      Trips = std::min(Trips, countTrips(Variable, Step));
      Steps[Variable] = Step;
    }
    Trips = upTo(std::min(Trips, countSharedTrips(Loop, Steps))).saturate().Hi;
    Changed |= Trips < Loop.Trips;
    Loop.Trips = Trips;
  }
  return Changed;
}

//===--- Counting to a goal -----------------------------------------------===//

/// Where `Variable` stays, if `Next` is it plus or minus 1 and a test on the
/// way ends the loop when it equals a fixed value that it has not yet passed.
static Interval getSpanToGoal(const RangeNode *Variable,
                              const RangeNode *Next) {
  constexpr unsigned MaxSteps = 100;
  auto IsFixed = [&](const RangeNode *Node) {
    return Node->Limit.isConstant() ||
           (Node->Index < Variable->Index && Node->Loop != Variable->Loop);
  };
  const RangeNode *Goal = nullptr;
  bool TestsAfterStep = false;
  Interval Step;
  for (unsigned Left = MaxSteps; Next != Variable; Next = Next->Inputs[0]) {
    if (!Left--)
      return Interval::all();
    if (Next->Is == RangeNode::Arithmetic && Step.isEmpty() &&
        (Next->Code == Opcode::Add || Next->Code == Opcode::Sub)) {
      const Interval &Operand = Next->Inputs[1]->Limit;
      Step = Next->Code == Opcode::Add ? Operand : -Operand;
      if (!(absolute(Step) == Interval(1, 1)))
        return Interval::all();
    } else if (Next->Is != RangeNode::Refine &&
               (Next->Is != RangeNode::Join || Next->Inputs.size() != 1)) {
      return Interval::all();
    } else if (Next->Tested == (Less | Greater) &&
               IsFixed(stripRefinements(Next->Inputs[1]))) {
      Goal = stripRefinements(Next->Inputs[1]);
      TestsAfterStep = Step.isEmpty();
    }
  }
  if (!Goal || Step.isEmpty())
    return Interval::all();
  Interval Initial;
  for (const RangeNode *Input : getInitial(Variable))
    Initial = Initial.join(Input->Limit);
  Interval Last = TestsAfterStep ? Goal->Limit - Step : Goal->Limit;
  if (getOrder(Initial, Last) & (Step.isSigned() ? Less : Greater))
    return Interval::all();
  return Initial.join(Last).saturate();
}

bool kernel::boundCountersToGoal(Component Cycle) {
  bool Changed = false;
  for (RangeNode *Node : Cycle) {
    if (Node->Is != RangeNode::LoopVariable || getCarried(Node).size() != 1)
      continue;
    Interval Span = getSpanToGoal(Node, getCarried(Node).front());
    Changed |= !Span.contains(Node->Limit);
    Node->Limit = Node->Limit.meet(Span);
  }
  return Changed;
}

//===--- Accumulators -----------------------------------------------------===//

/// The innermost loop around all of some nodes of one cycle.
static const RangeLoop *getCommonLoop(ArrayRef<RangeNode *> Nodes) {
  const RangeLoop *Common = Nodes.front()->Loop;
  for (const RangeNode *Node : Nodes)
    for (const RangeLoop *Other = Node->Loop; Other != Common;) {
      const RangeLoop *&Deeper = Other->Depth > Common->Depth ? Other : Common;
      Deeper = Deeper->Parent;
    }
  return Common;
}

/// How often the header of `Inner` can run in one trip of `Outer`.
static Interval countRuns(const RangeLoop *Inner, const RangeLoop *Outer) {
  Interval Runs(0, 1);
  for (; Inner != Outer; Inner = Inner->Parent)
    Runs = (Runs * (upTo(Inner->Trips) + Interval(1, 1))).saturate();
  return Runs;
}

Bound kernel::countBackEdges(Component Cycle) {
  const RangeLoop *Outer = getCommonLoop(Cycle);
  SmallPtrSet<const RangeLoop *, 4> Seen = {Outer};
  Interval Total = upTo(Outer->Trips);
  Interval OuterRuns = Total + Interval(1, 1);
  for (const RangeNode *Node : Cycle)
    if (Node->Is == RangeNode::LoopVariable && Seen.insert(Node->Loop).second)
      Total = (Total + countRuns(Node->Loop, Outer) * OuterRuns).saturate();
  return Total.Hi;
}

namespace {

/// A node's value lies between `Fresh` and one of `Carriers` plus `Step`.
struct Accumulation {
  SmallVector<RangeNode *, 2> Carriers;
  Interval Step = Interval(0, 0);
  Interval Fresh;
};

} // namespace

static Accumulation describeAccumulation(const RangeNode *Node) {
  ArrayRef<RangeNode *> Inputs = Node->Inputs;
  Accumulation Result;
  auto Carry = [&](ArrayRef<RangeNode *> From, const Interval &Step) {
    Result.Step = Step.join(Interval(0, 0));
    for (RangeNode *Input : From) {
      if (Input->Component == Node->Component)
        Result.Carriers.push_back(Input);
      else
        Result.Fresh = Result.Fresh.join(Input->Limit);
    }
    return Result;
  };
  Accumulation Opaque = {{}, Interval(0, 0), Node->Limit};
  if (Node->Is == RangeNode::Join || Node->Is == RangeNode::LoopVariable)
    return Carry(Inputs, {});
  if (Node->Is == RangeNode::Refine)
    return Carry(Inputs[0], {});
  if (Node->Is == RangeNode::Select)
    return Carry(Inputs.drop_front(), {});
  if (Node->Is != RangeNode::Arithmetic)
    return Opaque;

  auto Weight = [&](const RangeNode *Input) {
    return std::pair(Input->Component == Node->Component,
                     Input->Limit.getBits());
  };
  switch (Node->Code) {
  case Opcode::Add: {
    unsigned Total = Weight(Inputs[1]) > Weight(Inputs[0]);
    return Carry(Inputs[Total], Inputs[1 - Total]->Limit);
  }
  case Opcode::Sub:
    return Carry(Inputs[0], -Inputs[1]->Limit);
  case Opcode::Min:
  case Opcode::Max:
    return Carry(Inputs, {});
  case Opcode::Shr:
  case Opcode::FloorDiv:
    Result.Fresh = Interval(0, 0);
    return Inputs[1]->Limit.isSigned() ? Opaque : Carry(Inputs[0], {});
  default:
    return Opaque;
  }
}

/// No value in `Group` is further from the fresh ones than the sum of all the
/// steps that have been taken since their common loop was entered.
static void boundGroup(ArrayRef<RangeNode *> Group) {
  const RangeLoop *Outer = getCommonLoop(Group);
  Interval Fresh;
  Interval PerTrip(0, 0);
  for (const RangeNode *Node : Group) {
    Accumulation Part = describeAccumulation(Node);
    Fresh = Fresh.join(Part.Fresh);
    PerTrip = (PerTrip + Part.Step * countRuns(Node->Loop, Outer)).saturate();
  }
  Interval AtHeader = (Fresh + PerTrip * upTo(Outer->Trips)).saturate();
  Interval Anywhere = (AtHeader + PerTrip).saturate();
  for (RangeNode *Node : Group) {
    bool IsAtHeader =
        Node->Is == RangeNode::LoopVariable && Node->Loop == Outer;
    Node->Limit = Node->Limit.meet(IsAtHeader ? AtHeader : Anywhere);
  }
}

void kernel::boundAccumulators(Component Cycle) {
  // Group the variables with the nodes that carry values to them.
  SmallVector<RangeNode *> Reached;
  DenseMap<const RangeNode *, unsigned> Positions;
  llvm::IntEqClasses Classes(Cycle.size());
  auto Reach = [&](RangeNode *Node) {
    auto [It, IsNew] = Positions.try_emplace(Node, Reached.size());
    if (IsNew)
      Reached.push_back(Node);
    return It->second;
  };
  for (RangeNode *Node : Cycle)
    if (Node->Is == RangeNode::LoopVariable)
      Reach(Node);
  for (unsigned I = 0; I < Reached.size(); ++I)
    for (RangeNode *Carrier : describeAccumulation(Reached[I]).Carriers)
      Classes.join(I, Reach(Carrier));

  Classes.compress();
  SmallVector<SmallVector<RangeNode *>> Groups(Classes.getNumClasses());
  for (auto [I, Node] : llvm::enumerate(Reached))
    Groups[Classes[I]].push_back(Node);
  for (ArrayRef<RangeNode *> Group : Groups)
    if (!Group.empty())
      boundGroup(Group);
}

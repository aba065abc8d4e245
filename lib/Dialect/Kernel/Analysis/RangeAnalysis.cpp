//===- RangeAnalysis.cpp - Solves the range equations, cycle by cycle -----===//
//
// A cycle is first widened until nothing grows, then tightened by trip counts.
// Every step leaves sound limits, and every loop here has a fixed cap.
//
//===----------------------------------------------------------------------===//

#include "RangeGraph.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

template <>
struct llvm::GraphTraits<RangeNode *> {
  using NodeRef = RangeNode *;
  using ChildIteratorType = RangeNode **;
  static NodeRef getEntryNode(NodeRef Node) { return Node; }
  static ChildIteratorType child_begin(NodeRef N) { return N->Inputs.begin(); }
  static ChildIteratorType child_end(NodeRef N) { return N->Inputs.end(); }
};

/// The node's range from the current ranges of its inputs.
static Interval transfer(const RangeNode &Node) {
  auto Input = [&](unsigned I) -> const Interval & {
    return Node.Inputs[I]->Current;
  };
  Interval Result;
  switch (Node.Is) {
  case RangeNode::Source:
    return Node.Limit;
  case RangeNode::Join:
  case RangeNode::LoopVariable:
    for (RangeNode *Choice : Node.Inputs)
      Result = Result.join(Choice->Current);
    return Result;
  case RangeNode::Refine:
    return refine(Input(0), Node.Tested, Input(1));
  case RangeNode::Compare: {
    unsigned Possible = getOrder(Input(0), Input(1)) & Node.Known;
    return Interval(Possible & ~Node.Tested ? 0 : 1,
                    Possible & Node.Tested ? 1 : 0);
  }
  case RangeNode::Select:
    if (Input(0).contains(Interval(1, 1)))
      Result = Input(1);
    return Input(0).contains(Interval(0, 0)) ? Result.join(Input(2)) : Result;
  case RangeNode::Arithmetic:
    Result = evaluate(Node.Code, Input(0), Input(1));
    if (Node.Code == Opcode::Sub && Node.Known != AnyOrder)
      return refine(Result.saturate(), Node.Known, Interval(0, 0));
    return Result;
  }
  llvm_unreachable("unknown kind of node");
}

static Interval estimate(const RangeNode &Node) {
  return transfer(Node).saturate().meet(Node.Limit);
}

/// The next bound at which to hope for a fixed point: mostly the edges of the
/// machine widths, which are all that the lowering cares about.
static Bound roundUp(const Bound &Hi) {
  if (Hi <= 0)
    return Hi.isNegative() ? makeBound(-1) : Hi;
  for (unsigned Bits : {8, 16, 32, 63, 64, 127, 128, 191, 192, 255, 256, 512})
    if (Hi.getActiveBits() <= Bits)
      return Interval::ofBits(Bits, /*Signed=*/false).Hi;
  return Interval::all().Hi;
}

static Interval widen(const Interval &Old, const Interval &New) {
  Bound Lo = New.Lo.isStrictlyPositive() ? makeBound(1) : ~roundUp(~New.Lo);
  return Interval(New.Lo < Old.Lo ? Lo : Old.Lo,
                  New.Hi > Old.Hi ? roundUp(New.Hi) : Old.Hi)
      .saturate();
}

/// A variable may grow this often before it is widened.
constexpr unsigned FreeGrowths = 3;

/// Starts from nothing and follows the program through `Sweeps - 1` back edges,
/// or more if it widens. Returns whether it reached a fixed point.
static bool ascend(Component Cycle, unsigned Sweeps, bool Widen) {
  for (RangeNode *Node : Cycle)
    Node->Current = Interval();
  for (unsigned Sweep = 0; Sweep < Sweeps; ++Sweep) {
    bool Grew = Sweep == 0;
    for (RangeNode *Node : Cycle) {
      Interval New = estimate(*Node);
      if (Node->Is != RangeNode::LoopVariable) {
        Node->Current = std::move(New);
      } else if (!Node->Current.contains(New)) {
        Grew = true;
        New = New.join(Node->Current);
        if (Widen && ++Node->Growths > FreeGrowths)
          New = widen(Node->Current, New).meet(Node->Limit);
        Node->Current = std::move(New);
      }
    }
    if (!Grew)
      return true;
  }
  return false;
}

static void commit(Component Cycle) {
  for (RangeNode *Node : Cycle)
    Node->Limit = Node->Current;
}

/// Tightens the limits by putting them through the equations.
static void descend(Component Cycle) {
  constexpr unsigned MaxSweeps = 4;
  for (RangeNode *Node : Cycle)
    Node->Current = Node->Limit;
  bool Shrank = true;
  for (unsigned Sweep = 0; Shrank && Sweep < MaxSweeps; ++Sweep) {
    Shrank = false;
    for (RangeNode *Node : Cycle) {
      Node->Current = estimate(*Node);
      Shrank |= !Node->Current.contains(Node->Limit);
      Node->Limit = Node->Current;
    }
  }
}

/// How many iterations are worth following one by one.
static unsigned getIterationBudget(Component Cycle) {
  unsigned Bits = 0;
  for (RangeNode *Node : Cycle)
    if (Node->Is == RangeNode::LoopVariable)
      Bits = std::max(Bits, Node->Limit.getBits());
  if (Bits <= WordBits)
    return 0;
  // What doubles on each trip is out of range after ExactBits of them.
  return Bits > ExactBits / 2 ? ExactBits : WordBits;
}

static void solveCycle(Component Cycle, bool IsReducible, bool KnowsTrips) {
  constexpr unsigned MaxSweeps = 200;
  for (RangeNode *Node : Cycle)
    Node->Growths = 0;
  if (ascend(Cycle, MaxSweeps, /*Widen=*/true))
    commit(Cycle);
  descend(Cycle);
  if (IsReducible && boundCountersToGoal(Cycle))
    descend(Cycle);
  if (!KnowsTrips)
    return;
  boundAccumulators(Cycle);
  descend(Cycle);
  Bound BackEdges = countBackEdges(Cycle);
  if (BackEdges > getIterationBudget(Cycle))
    return;
  // What is still too large after so few trips is tested at run time instead.
  for (RangeNode *Node : Cycle)
    Node->Growths = 0;
  ascend(Cycle, BackEdges.getZExtValue() + 1, /*Widen=*/false);
  commit(Cycle);
}

/// The sets of nodes that depend on each other, inputs first.
static std::vector<std::vector<RangeNode *>> findComponents(RangeGraph &Graph) {
  RangeNode Root;
  for (RangeNode &Node : Graph.Nodes)
    Root.Inputs.push_back(&Node);
  std::vector<std::vector<RangeNode *>> Components;
  for (auto It = llvm::scc_begin(&Root); It->front() != &Root; ++It) {
    std::vector<RangeNode *> &Nodes = Components.emplace_back(*It);
    llvm::sort(Nodes, [](auto *A, auto *B) { return A->Index < B->Index; });
    for (RangeNode *Node : Nodes)
      Node->Component = Components.size();
  }
  return Components;
}

LogicalResult RangeAnalysis::checkInput(FuncOp Function) {
  Region &Body = Function.getBody();
  if (!Function.getExpanded() || llvm::range_size(llvm::depth_first(
                                     &Body.front())) != Body.getBlocks().size())
    return Function.emitOpError(
        "must go through kernel-expand and kernel-simplify first");
  for (Operation &Op : Body.getOps())
    if (Op.getNumRegions() ||
        isa<LengthOp, ContentsOp, SpliceOp, AssignOp, ClearOp, ValidateOp>(
            Op) ||
        isa<TagOp, PayloadOp, ChooseOp, LoadLanesOp, StoreLanesOp>(Op) ||
        isa<PowModOp, FromFloatOp, BytesIndexOp, BytesSliceOp>(Op) ||
        (Op.hasTrait<OpTrait::IsTerminator>() &&
         !isa<cf::BranchOp, cf::CondBranchOp, ReturnOp, FailOp>(Op)))
      return Op.emitOpError("cannot be lowered as part of a kernel");
  return success();
}

RangeAnalysis::RangeAnalysis(FuncOp Function)
    : Graph(std::make_unique<RangeGraph>(Function)) {
  // One loop's result can be the trip count of the next, hence the rounds.
  constexpr unsigned MaxRounds = 8;
  auto Components = findComponents(*Graph);
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    for (Component Nodes : Components) {
      RangeNode *First = Nodes.front();
      if (Nodes.size() > 1 || llvm::is_contained(First->Inputs, First))
        solveCycle(Nodes, Graph->IsReducible, /*KnowsTrips=*/Round > 0);
      else
        First->Limit = First->Current = estimate(*First);
    }
    if (!Graph->IsReducible || !boundTrips(*Graph))
      break;
  }
}

RangeAnalysis::~RangeAnalysis() = default;

const Interval &RangeAnalysis::getRange(Value V) const {
  return Graph->Definitions.at(V)->Limit;
}

const Interval &RangeAnalysis::getRange(OpOperand &Use) const {
  return Graph->Uses.at(&Use)->Limit;
}

unsigned RangeAnalysis::getOperandOrder(Operation *Op) const {
  return Graph->Orders.lookup_or(Op, AnyOrder) &
         getOrder(getRange(Op->getOpOperand(0)), getRange(Op->getOpOperand(1)));
}

bool RangeAnalysis::growsWithoutBound(BlockArgument Variable) const {
  const RangeNode *Node = Graph->Definitions.at(Variable);
  return Node->Growths > FreeGrowths && !Node->Limit.isBounded();
}

ArrayRef<Block *> RangeAnalysis::getBlocks() const { return Graph->Blocks; }

bool RangeAnalysis::isLoopHeader(Block *B) const {
  return Graph->Headers.contains(B);
}

//===- RangeGraph.cpp - Builds the range equations in dominator order -----===//

#include "RangeGraph.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

bool kernel::isNumber(Type T) {
  return isa<IntType>(T) || (isIntegral(T) && !T.isInteger(1));
}

static bool hasRange(Value V) {
  return isIntegral(V.getType()) || isa<IntType, BytesType>(V.getType());
}

namespace {

/// A map whose changes can be undone, latest first.
template <typename Key, typename Mapped>
class UndoMap {
public:
  Mapped lookup(Key K) const { return Map.lookup(K); }
  void set(Key K, Mapped New) {
    Log.emplace_back(K, std::exchange(Map[K], New));
  }
  size_t mark() const { return Log.size(); }
  void undo(size_t Mark) {
    for (; Log.size() > Mark; Log.pop_back())
      Map[Log.back().first] = Log.back().second;
  }

private:
  DenseMap<Key, Mapped> Map;
  std::vector<std::pair<Key, Mapped>> Log;
};

class GraphBuilder {
public:
  explicit GraphBuilder(RangeGraph &Graph) : Graph(Graph) {}
  void build(Region &Body);

private:
  using Mark = std::pair<size_t, size_t>;
  Mark mark() const { return {Latest.mark(), Excluded.mark()}; }
  void undo(Mark To) {
    Latest.undo(To.first);
    Excluded.undo(To.second);
  }

  RangeNode *add(RangeNode::Kind Is, ArrayRef<RangeNode *> Inputs,
                 const Interval &Limit = Interval::all());
  RangeNode *compute(Opcode Code, RangeNode *A, RangeNode *B);
  RangeNode *relate(RangeNode::Kind Is, RangeNode *A, unsigned Order,
                    RangeNode *B);

  /// The first value known to be the same number as `V`.
  Value getRoot(Value V) const { return Roots.lookup_or(V, V); }
  RangeNode *lookup(Value V) const { return Latest.lookup(getRoot(V)); }
  void update(Value V, RangeNode *Node) { Latest.set(getRoot(V), Node); }
  void define(Value V, RangeNode *Node);
  RangeNode *use(OpOperand &Use) {
    return Graph.Uses[&Use] = lookup(Use.get());
  }

  unsigned getKnownOrder(Value A, Value B) const;
  void recordOrder(Value A, unsigned Order, Value B);
  void assume(Value Condition, bool Holds, unsigned Depth = 0);
  void assumeOrder(Value A, unsigned Order, Value B);
  void refineOperands(Value Result);

  void findLoops(DominanceInfo &Dominance, Region &Body);
  void visit(Block *B);
  void visit(Operation *Op);
  RangeNode *describe(Operation *Op, Value Result);
  RangeNode *describeArithmetic(Operation *Op, Opcode Code);
  RangeNode *describeSelect(arith::SelectOp Select);
  void visitBranch(BranchOpInterface Branch);

  RangeGraph &Graph;
  DenseMap<Block *, unsigned> Positions;
  DenseMap<Block *, RangeLoop *> LoopOf;
  RangeLoop *Loop = nullptr;
  DenseMap<Value, Value> Roots;
  UndoMap<Value, RangeNode *> Latest;
  /// The orders in which two roots are known not to stand.
  UndoMap<std::pair<Value, Value>, uint8_t> Excluded;
  /// What forward branches pass to blocks that are yet to be visited.
  DenseMap<Value, SmallVector<RangeNode *, 2>> Incoming;
};

} // namespace

RangeNode *GraphBuilder::add(RangeNode::Kind Is, ArrayRef<RangeNode *> Inputs,
                             const Interval &Limit) {
  RangeNode &Node = Graph.Nodes.emplace_back();
  Node.Is = Is;
  Node.Index = Graph.Nodes.size() - 1;
  Node.Loop = Loop;
  Node.Inputs.assign(Inputs.begin(), Inputs.end());
  Node.Limit = Limit;
  return &Node;
}

RangeNode *GraphBuilder::compute(Opcode Code, RangeNode *A, RangeNode *B) {
  RangeNode *Node = add(RangeNode::Arithmetic, {A, B});
  Node->Code = Code;
  return Node;
}

RangeNode *GraphBuilder::relate(RangeNode::Kind Is, RangeNode *A,
                                unsigned Order, RangeNode *B) {
  RangeNode *Node = add(Is, {A, B});
  Node->Tested = Order;
  return Node;
}

void GraphBuilder::define(Value V, RangeNode *Node) {
  Graph.Definitions[V] = Node;
  update(V, Node);
}

//===--- What conditions teach --------------------------------------------===//

unsigned GraphBuilder::getKnownOrder(Value A, Value B) const {
  if (getRoot(A) == getRoot(B))
    return Equal;
  return AnyOrder & ~Excluded.lookup({getRoot(A), getRoot(B)});
}

void GraphBuilder::recordOrder(Value A, unsigned Order, Value B) {
  unsigned Impossible = AnyOrder & ~(Order & getKnownOrder(A, B));
  Excluded.set({getRoot(A), getRoot(B)}, Impossible);
  Excluded.set({getRoot(B), getRoot(A)}, reverseOrder(Impossible));
}

/// Carries a bound on `i + k`, `i * k` or `i * i` back to `i`.
void GraphBuilder::refineOperands(Value Result) {
  Operation *Op = getRoot(Result).getDefiningOp();
  if (!isa_and_nonnull<AddOp, SubOp, MulOp>(Op))
    return;
  RangeNode *Whole = lookup(Result);
  auto Narrow = [&](Value V, Opcode Inverse, RangeNode *A, RangeNode *B) {
    if (!V.getDefiningOp<ConstantOp>())
      update(V, relate(RangeNode::Refine, lookup(V), Equal,
                       compute(Inverse, A, B)));
  };
  Value Lhs = Op->getOperand(0);
  Value Rhs = Op->getOperand(1);
  if (isa<SubOp>(Op)) {
    Narrow(Lhs, Opcode::Add, Whole, lookup(Rhs));
    Narrow(Rhs, Opcode::Sub, lookup(Lhs), Whole);
  } else if (isa<MulOp>(Op) && Lhs == Rhs) {
    Narrow(Lhs, Opcode::SquareRoots, Whole, Whole);
  } else {
    Opcode Inverse = isa<AddOp>(Op) ? Opcode::Sub : Opcode::Factors;
    Narrow(Lhs, Inverse, Whole, lookup(Rhs));
    Narrow(Rhs, Inverse, Whole, lookup(Lhs));
  }
}

void GraphBuilder::assumeOrder(Value A, unsigned Order, Value B) {
  recordOrder(A, Order, B);
  auto Narrow = [&](Value V, unsigned Relation, RangeNode *Other) {
    if (V.getDefiningOp<ConstantOp>())
      return;
    update(V, relate(RangeNode::Refine, lookup(V), Relation, Other));
    refineOperands(V);
  };
  RangeNode *Before = lookup(A);
  Narrow(A, Order, lookup(B));
  Narrow(B, reverseOrder(Order), Before);
}

void GraphBuilder::assume(Value Condition, bool Holds, unsigned Depth) {
  constexpr unsigned MaxDepth = 5;
  Operation *Op = Condition.getDefiningOp();
  if (!Op || Depth > MaxDepth)
    return;
  if (auto Cmp = dyn_cast<CmpOp>(Op)) {
    unsigned Order = getOrder(Cmp.getPredicate());
    assumeOrder(Cmp.getLhs(), Holds ? Order : AnyOrder & ~Order, Cmp.getRhs());
  } else if (auto Fits = dyn_cast<FitsOp>(Op); Fits && Holds) {
    update(Fits.getInput(), add(RangeNode::Join, lookup(Fits.getInput()),
                                Interval::ofType(Fits.getScalar())));
  } else if (Holds ? isa<arith::AndIOp>(Op) : isa<arith::OrIOp>(Op)) {
    for (Value Part : Op->getOperands())
      assume(Part, Holds, Depth + 1);
  } else if (isa<arith::XOrIOp>(Op) &&
             matchPattern(Op->getOperand(1), m_One())) {
    assume(Op->getOperand(0), !Holds, Depth + 1);
  }
}

//===--- Ops --------------------------------------------------------------===//

/// Matches `low + ((high - low) >> k)` and returns `high`.
static Value matchMidpoint(Value Low, Value Step) {
  auto Half = Step.getDefiningOp<ShrOp>();
  auto Distance = Half ? Half.getLhs().getDefiningOp<SubOp>() : SubOp();
  return Distance && Distance.getRhs() == Low ? Distance.getLhs() : Value();
}

RangeNode *GraphBuilder::describeArithmetic(Operation *Op, Opcode Code) {
  Value Lhs = Op->getOperands().front();
  Value Rhs = Op->getOperands().back();
  RangeNode *Node = compute(Code, lookup(Lhs), lookup(Rhs));
  Node->Known = Graph.Orders[Op] = getKnownOrder(Lhs, Rhs);
  if (Code == Opcode::Min || Code == Opcode::Max)
    for (Value Operand : {Lhs, Rhs})
      recordOrder(Op->getResult(0),
                  Equal | (Code == Opcode::Min ? Less : Greater), Operand);
  if (Code != Opcode::Add)
    return Node;
  for (auto [Low, Step] : {std::pair(Lhs, Rhs), std::pair(Rhs, Lhs)})
    if (Value High = matchMidpoint(Low, Step))
      return relate(RangeNode::Refine, Node, Equal,
                    add(RangeNode::Join, {lookup(Low), lookup(High)}));
  return Node;
}

RangeNode *GraphBuilder::describeSelect(arith::SelectOp Select) {
  auto UseIf = [&](bool Holds, OpOperand &Choice) {
    Mark Before = mark();
    assume(Select.getCondition(), Holds);
    RangeNode *Node = use(Choice);
    undo(Before);
    return Node;
  };
  return add(RangeNode::Select, {lookup(Select.getCondition()),
                                 UseIf(true, Select.getTrueValueMutable()),
                                 UseIf(false, Select.getFalseValueMutable())});
}

RangeNode *GraphBuilder::describe(Operation *Op, Value Result) {
  auto Source = [&](const Interval &R) {
    return add(RangeNode::Source, {}, R);
  };
  auto Exactly = [&](int64_t N) { return Source(Interval(N, N)); };
  Interval OfType = Interval::ofType(Result.getType());

  if (std::optional<Opcode> Code = getOpcode(Op))
    return describeArithmetic(Op, *Code);
  if (isa<ExactOp, BytesLengthOp>(Op)) {
    Roots[Result] = getRoot(Op->getOperand(0));
    return lookup(Result);
  }
  if (isa<NarrowOp, BytesAtOp>(Op)) {
    Roots[Result] = getRoot(Op->getOperands().back());
    return add(RangeNode::Join, lookup(Result), OfType);
  }
  if (auto Constant = dyn_cast<ConstantOp>(Op))
    return Source(Interval::ofConstant(Constant.getValue()).saturate());
  if (auto Cmp = dyn_cast<CmpOp>(Op)) {
    RangeNode *Node =
        relate(RangeNode::Compare, lookup(Cmp.getLhs()),
               getOrder(Cmp.getPredicate()), lookup(Cmp.getRhs()));
    Node->Known = getKnownOrder(Cmp.getLhs(), Cmp.getRhs());
    return Node;
  }
  if (auto Select = dyn_cast<arith::SelectOp>(Op))
    return describeSelect(Select);
  if (auto From = dyn_cast<FromMachineOp>(Op))
    return Source(Interval::ofBits(From.getInput().getType().getWidth(),
                                   From.getIsSigned()));
  if (auto Constant = dyn_cast<BytesConstantOp>(Op))
    return Exactly(Constant.getValue().size());
  if (auto View = dyn_cast<BytesViewOp>(Op))
    return Exactly(getSize(View.getRef().getType().getPointee()));
  if (auto To = dyn_cast<ToBytesOp>(Op))
    return Exactly(To.getLength());
  if (isa<BytesConcatOp>(Op)) {
    RangeNode *Length = Exactly(0);
    for (Value Part : Op->getOperands())
      Length = compute(Opcode::Add, Length, lookup(Part));
    return add(RangeNode::Join, Length, OfType);
  }
  return Source(OfType);
}

void GraphBuilder::visitBranch(BranchOpInterface Branch) {
  for (auto [Index, Target] : llvm::enumerate(Branch->getSuccessors())) {
    if (Target->args_empty())
      continue;
    Mark Before = mark();
    if (auto Conditional = dyn_cast<cf::CondBranchOp>(*Branch))
      assume(Conditional.getCondition(), Index == 0);
    for (auto [Argument, Passed] : llvm::zip(
             Target->getArguments(), Branch.getSuccessorOperands(Index)
                                         .getMutableForwardedOperands())) {
      if (!hasRange(Argument))
        continue;
      if (RangeNode *Variable = Graph.Definitions.lookup(Argument))
        Variable->Inputs.push_back(use(Passed));
      else
        Incoming[Argument].push_back(use(Passed));
    }
    undo(Before);
  }
}

void GraphBuilder::visit(Operation *Op) {
  for (OpOperand &Use : Op->getOpOperands())
    if (hasRange(Use.get()))
      use(Use);
  for (Value Result : Op->getResults())
    if (hasRange(Result))
      define(Result, describe(Op, Result));
  if (auto Check = dyn_cast<CheckOp>(Op))
    assume(Check.getCondition(), true);
  else if (auto Branch = dyn_cast<BranchOpInterface>(Op))
    visitBranch(Branch);
}

//===--- Blocks -----------------------------------------------------------===//

void GraphBuilder::visit(Block *B) {
  Graph.Blocks.push_back(B);
  Loop = LoopOf.lookup(B);
  if (Block *Before = B->getSinglePredecessor())
    if (auto Branch = dyn_cast<cf::CondBranchOp>(Before->getTerminator()))
      assume(Branch.getCondition(), Branch.getTrueDest() == B);

  RangeNode::Kind Is = RangeNode::Join;
  if (B->isEntryBlock())
    Is = RangeNode::Source;
  else if (Graph.Headers.contains(B) || !Graph.IsReducible)
    Is = RangeNode::LoopVariable;
  for (BlockArgument Argument : B->getArguments()) {
    if (!hasRange(Argument))
      continue;
    RangeNode *Node = add(Is, Incoming.lookup(Argument),
                          Interval::ofType(Argument.getType()));
    Node->Merge = B;
    Node->NumInitial = Node->Inputs.size();
    if (Is == RangeNode::LoopVariable && Graph.IsReducible)
      Loop->Variables.push_back(Node);
    define(Argument, Node);
  }
  for (Operation &Op : *B)
    visit(&Op);
}

void GraphBuilder::findLoops(DominanceInfo &Dominance, Region &Body) {
  llvm::ReversePostOrderTraversal<Block *> Order(&Body.front());
  for (auto [Position, B] : llvm::enumerate(Order))
    Positions[B] = Position;
  CFGLoopInfo Loops(Dominance.getDomTree(&Body));
  for (Block *B : Order) {
    for (Block *Target : B->getSuccessors())
      if (Positions[Target] <= Positions[B]) {
        Graph.Headers.insert(Target);
        Graph.IsReducible &= Dominance.dominates(Target, B);
      }
    CFGLoop *Around = Loops.getLoopFor(B);
    if (!Around)
      continue;
    if (Around->getHeader() != B) {
      LoopOf[B] = LoopOf.lookup(Around->getHeader());
      continue;
    }
    RangeLoop &New = Graph.Loops.emplace_back();
    New.Depth = Around->getLoopDepth();
    if (CFGLoop *Parent = Around->getParentLoop())
      New.Parent = LoopOf.lookup(Parent->getHeader());
    LoopOf[B] = &New;
  }
}

void GraphBuilder::build(Region &Body) {
  if (Body.hasOneBlock())
    return visit(&Body.front());
  DominanceInfo Dominance;
  findLoops(Dominance, Body);
  SmallVector<std::pair<Block *, Mark>> Stack = {{&Body.front(), mark()}};
  while (!Stack.empty()) {
    auto [B, Dominator] = Stack.pop_back_val();
    undo(Dominator);
    visit(B);
    size_t First = Stack.size();
    for (DominanceInfoNode *Child : Dominance.getNode(B)->children())
      Stack.emplace_back(Child->getBlock(), mark());
    // Siblings in reverse post-order put each block after its predecessors.
    llvm::sort(Stack.begin() + First, Stack.end(), [&](auto &X, auto &Y) {
      return Positions.at(X.first) > Positions.at(Y.first);
    });
  }
}

RangeGraph::RangeGraph(FuncOp Function) {
  GraphBuilder(*this).build(Function.getBody());
}

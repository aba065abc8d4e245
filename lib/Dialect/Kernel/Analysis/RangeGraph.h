//===- RangeGraph.h - The equations that range analysis solves --*- C++ -*-===//
//
// Each definition is a node. So is each thing that a branch or check teaches
// about a value, and the uses that it dominates refer to that node instead.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_ANALYSIS_RANGEGRAPH_H
#define SBF_DIALECT_KERNEL_ANALYSIS_RANGEGRAPH_H

#include "Dialect/Kernel/Analysis/RangeAnalysis.h"

#include <deque>
#include <vector>

namespace sbf::kernel {

struct RangeNode;

struct RangeLoop {
  RangeLoop *Parent = nullptr;
  unsigned Depth = 0;
  /// The header's arguments.
  llvm::SmallVector<RangeNode *> Variables;
  /// How often the loop can go back to its header, each time it is entered.
  Bound Trips = Interval::all().Hi;
};

struct RangeNode {
  enum Kind : uint8_t {
    /// Any value within `Limit`.
    Source,
    /// One of the inputs.
    Join,
    /// A `Join` at a loop's header. Only its inputs may be later nodes.
    LoopVariable,
    /// The first input, which stands in `Tested` order to the second.
    Refine,
    /// Whether the first input stands in `Tested` order to the second.
    Compare,
    /// The second input if the first is 1, otherwise the third.
    Select,
    /// `Code` applied to the inputs.
    Arithmetic,
  };

  Kind Is = Source;
  Opcode Code = Opcode::Add;
  uint8_t Tested = AnyOrder;
  /// What branches and checks tell of the order of the two inputs.
  uint8_t Known = AnyOrder;
  /// Position in the program.
  unsigned Index = 0;
  /// The same for nodes that depend on each other.
  unsigned Component = 0;
  /// How many inputs of a loop variable, the first, come from before its loop.
  unsigned NumInitial = 0;
  /// How often a loop variable grew on the way to its range.
  unsigned Growths = 0;
  /// For a block argument, its block. Arguments of one block list their inputs
  /// in the same order.
  mlir::Block *Merge = nullptr;
  /// The innermost loop around the node, if any.
  RangeLoop *Loop = nullptr;
  llvm::SmallVector<RangeNode *, 2> Inputs;
  /// Always holds every value that the node can take.
  Interval Limit;
  /// The solver's working estimate, equal to `Limit` between its steps.
  Interval Current;
};

struct RangeGraph {
  explicit RangeGraph(FuncOp Function);

  std::deque<RangeNode> Nodes;
  /// Each loop comes after those around it.
  std::deque<RangeLoop> Loops;
  /// False if some cycle has two ways in, so that `Loops` misses it.
  bool IsReducible = true;
  std::vector<mlir::Block *> Blocks;
  llvm::DenseSet<mlir::Block *> Headers;
  llvm::DenseMap<mlir::Value, RangeNode *> Definitions;
  llvm::DenseMap<mlir::OpOperand *, RangeNode *> Uses;
  llvm::DenseMap<mlir::Operation *, uint8_t> Orders;
};

using Component = llvm::ArrayRef<RangeNode *>;

/// Lowers the loops' `Trips` from the ranges. Returns whether any changed.
bool boundTrips(RangeGraph &Graph);

/// Lowers the `Limit` of the variables that only grow by additions.
void boundAccumulators(Component Cycle);

/// Lowers the `Limit` of the variables that count by one until they equal
/// something that lies ahead of them. Returns whether there were any.
bool boundCountersToGoal(Component Cycle);

/// How often control can go back to the header of a variable of `Cycle`, each
/// time the loop around all of it is entered.
Bound countBackEdges(Component Cycle);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_ANALYSIS_RANGEGRAPH_H

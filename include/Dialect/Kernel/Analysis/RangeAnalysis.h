//===- RangeAnalysis.h - Each integer's range, at every use -----*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_ANALYSIS_RANGEANALYSIS_H
#define SBF_DIALECT_KERNEL_ANALYSIS_RANGEANALYSIS_H

#include "Dialect/Kernel/Analysis/Interval.h"
#include "Dialect/Kernel/IR/KernelOps.h"

#include <memory>

namespace sbf::kernel {

struct RangeGraph;

/// An exact integer, a declared integer or an enumeration.
bool isNumber(mlir::Type T);

/// Bounds numbers, truth values and the lengths of bytes, in time linear in the
/// size of a function that `kernel-expand` has been through.
class RangeAnalysis {
public:
  /// Reports why the analysis cannot take `Function`, if it cannot.
  static mlir::LogicalResult checkInput(FuncOp Function);

  explicit RangeAnalysis(FuncOp Function);
  ~RangeAnalysis();

  const Interval &getRange(mlir::Value V) const;
  /// The range given the branches and checks that lead to this use.
  const Interval &getRange(mlir::OpOperand &Use) const;

  /// How the first operand of a binary op can compare to the second.
  unsigned getOperandOrder(mlir::Operation *Op) const;

  /// Whether a loop makes this variable grow with no bound in sight.
  bool growsWithoutBound(mlir::BlockArgument Variable) const;

  /// The reachable blocks, each after those that lead to it, loops aside.
  llvm::ArrayRef<mlir::Block *> getBlocks() const;
  bool isLoopHeader(mlir::Block *B) const;

private:
  std::unique_ptr<RangeGraph> Graph;
};

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_ANALYSIS_RANGEANALYSIS_H

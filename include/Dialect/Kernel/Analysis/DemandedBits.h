//===- DemandedBits.h - The low bits that are ever needed -------*- C++ -*-===//
//
// With the ranges, this decides the machine width of every number.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_ANALYSIS_DEMANDEDBITS_H
#define SBF_DIALECT_KERNEL_ANALYSIS_DEMANDEDBITS_H

#include "Dialect/Kernel/Analysis/RangeAnalysis.h"

namespace sbf::kernel {

/// The machine width of a number with no bound.
constexpr unsigned MaxWidth = ExactBits + WordBits;

/// A demand for the value itself, not for some of its bits.
constexpr unsigned WholeValue = MaxWidth + 1;

class DemandedBits {
public:
  explicit DemandedBits(const RangeAnalysis &Ranges, bool ForDebugger = false);

  /// The machine integer that holds `V` has this width, 0 if it needs none. It
  /// is either the value, signed as its range is, or the value's low bits.
  unsigned getWidth(mlir::Value V) const;

  /// Whether all of `V` is computed, and not only its low bits.
  bool isWhole(mlir::Value V) const { return holds(V, Ranges.getRange(V)); }
  bool isWhole(mlir::OpOperand &Use) const {
    return holds(Use.get(), Ranges.getRange(Use));
  }

  /// Whether `V` is needed whole and may not be representable.
  bool mayOverflow(mlir::Value V) const {
    return Demands.lookup(V) == WholeValue;
  }

  /// The bits of its left operand that a right shift reads.
  unsigned getShiftedBits(ShrOp Shift) const;

  /// The op whose result `Fits` tests, if it can be redone in the tested type
  /// with a test for overflow, so that the wide result is not needed.
  mlir::Operation *getOverflowingOp(FitsOp Fits) const;

private:
  bool holds(mlir::Value V, const Interval &Values) const;
  void demand(mlir::OpOperand &Use, unsigned Bits);
  void visitRoot(mlir::Operation *Op);
  void visitDefinition(mlir::Value V);

  const RangeAnalysis &Ranges;
  llvm::DenseMap<mlir::Value, unsigned> Demands;
  llvm::SmallVector<mlir::Value> Worklist;
};

/// The range of the whole words in which a value of a scalar type is held.
Interval getMachineRange(mlir::Type Scalar);

/// Calls `Visit` on each operand of a branch that is passed to `Argument`.
void forEachIncoming(mlir::BlockArgument Argument,
                     llvm::function_ref<void(mlir::OpOperand &)> Visit);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_ANALYSIS_DEMANDEDBITS_H

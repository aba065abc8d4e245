//===- Speculation.h - Wide arithmetic to try in single words ---*- C++ -*-===//
//
// Most values of a wide range are small when the program runs. A stretch of ops
// with no effects can be run on that hope, and run again in full if it fails.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_CONVERSION_KERNELTOSTANDARD_SPECULATION_H
#define SBF_CONVERSION_KERNELTOSTANDARD_SPECULATION_H

#include "Dialect/Kernel/Analysis/DemandedBits.h"

namespace sbf::kernel {

class SpeculationPlan {
public:
  using Stretch = llvm::ArrayRef<mlir::Operation *>;

  SpeculationPlan(const RangeAnalysis &Ranges, const DemandedBits &Demands)
      : Ranges(Ranges), Demands(Demands) {}

  void addBlock(mlir::Block &B);

  /// The ops to try from `First` on; none if no stretch starts there.
  Stretch getStretch(mlir::Operation *First) const;

  /// The word in which a value is hoped to lie, if any.
  const Interval *getHope(mlir::Value V) const;

private:
  void addRun(Stretch Run);
  bool hope(mlir::OpOperand &Use, bool Signed);
  void hopeForSums(mlir::Operation *User);
  bool hopeFor(mlir::Operation *Op);
  void addStretches(Stretch Run,
                    const llvm::DenseSet<mlir::Operation *> &Gainers);

  const RangeAnalysis &Ranges;
  const DemandedBits &Demands;
  llvm::DenseMap<mlir::Value, Interval> Hopes;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *>>
      Stretches;
};

} // namespace sbf::kernel

#endif // SBF_CONVERSION_KERNELTOSTANDARD_SPECULATION_H

//===- Reports.h - What the IDL and the parts of an audit share -*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_REPORTS_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_REPORTS_H

#include "Dialect/Kernel/Analysis/Interval.h"
#include "Dialect/Kernel/IR/KernelOps.h"

namespace sbf::kernel {

std::string toBase58(llvm::StringRef Bytes);

/// Python's operator for an op; empty if it has none.
llvm::StringRef getOperatorSign(mlir::Operation *Op);

/// An operand of a product or a quotient that may be below zero.
struct NegativeOperand {
  mlir::Location Loc;
  /// As in "*" or "ceil_div".
  llvm::StringRef Operator;
  bool IsLeft;
  Interval Range;
};

/// Works on a copy of `Function`. Fails if the range analysis cannot take it.
mlir::FailureOr<llvm::SmallVector<NegativeOperand, 0>>
findNegativeOperands(FuncOp Function);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_REPORTS_H

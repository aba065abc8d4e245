//===- Walks.h - Loops over items of variable size --------------*- C++ -*-===//
//
// A loop that takes each in turn can remember where its item starts, and so
// need not step over all the earlier ones on every trip.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_WALKS_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_WALKS_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace sbf::kernel {

struct Walk {
  /// Its index is 0 on entry to the loop, and 1 more on each trip. Nothing in
  /// the loop moves it.
  ElementOp Item;
  llvm::SmallVector<mlir::cf::BranchOp, 1> Entries, Latches;
};

llvm::SmallVector<Walk> findWalks(FuncOp Function);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_WALKS_H

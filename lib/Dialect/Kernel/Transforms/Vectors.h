//===- Vectors.h - Rewrites storage of variable size ------------*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_VECTORS_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_VECTORS_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace sbf::kernel {

/// Leaves raw addresses, and storage ops on types of a fixed size only.
void expandVectors(FuncOp Function);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_VECTORS_H

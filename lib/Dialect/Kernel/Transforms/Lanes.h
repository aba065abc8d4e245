//===- Lanes.h - Rewrites the loads and stores of short vectors -*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_LANES_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_LANES_H

#include "KernelBuilder.h"

namespace sbf::kernel {

/// Builds the `llvm` ops for a `kernel.load_lanes` or `kernel.store_lanes`, and
/// erases it.
void expandLanes(KernelBuilder &B, MemoryAccessOpInterface Access,
                 mlir::Value Count);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_LANES_H

//===- Grids.h - The marks of compute kernels -------------------*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_GRIDS_H
#define SBF_DIALECT_KERNEL_IR_GRIDS_H

#include "llvm/ADT/StringRef.h"

namespace sbf::kernel {

constexpr llvm::StringLiteral GroupSizeAttr = "kernel.group_size";
constexpr llvm::StringLiteral ItemsAttr = "kernel.items";

/// After the name of an exported compute kernel: the export for one group,
/// whose position comes before the other parameters.
constexpr llvm::StringLiteral GroupSuffix = "_group";

constexpr unsigned MaxAxes = 3, MaxGroupSize = 1024;

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_IR_GRIDS_H

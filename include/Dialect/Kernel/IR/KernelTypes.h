//===- KernelTypes.h - The dialect, its types and attributes ----*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELTYPES_H
#define SBF_DIALECT_KERNEL_IR_KERNELTYPES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "Dialect/Kernel/IR/KernelDialect.h.inc"
#include "Dialect/Kernel/IR/KernelEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Kernel/IR/KernelAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Kernel/IR/KernelTypes.h.inc"

namespace sbf::kernel {

/// A declared integer, a truth value or an enumeration.
bool isIntegral(mlir::Type T);

/// What is loaded and stored in one piece: an integral type or a float.
bool isScalar(mlir::Type T);

/// Whether a reference can point to a `T`.
bool isStorage(mlir::Type T);

/// The fields of a struct or tuple; nothing for any other type.
llvm::ArrayRef<mlir::Type> getFields(mlir::Type T);

/// The fields, the element or the variants of a storage type.
llvm::SmallVector<mlir::Type> getParts(mlir::Type T);

/// Appends the types of the SSA values that carry a parameter or result which
/// the author declared as `T`.
void flattenType(mlir::Type T, llvm::SmallVectorImpl<mlir::Type> &Values);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_IR_KERNELTYPES_H

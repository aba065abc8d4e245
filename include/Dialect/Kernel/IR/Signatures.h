//===- Signatures.h - The parameters and errors of a module -----*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_SIGNATURES_H
#define SBF_DIALECT_KERNEL_IR_SIGNATURES_H

#include "Dialect/Kernel/IR/KernelOps.h"

#include <map>

namespace sbf::kernel {

/// The names and declared types of the parameters that lie at the flattened
/// positions from `First` up to `End`.
llvm::SmallVector<std::pair<std::string, mlir::Type>>
getParameters(FuncOp Kernel, unsigned First = 0, unsigned End = ~0U);

/// The declared result, or null. Several are a tuple.
mlir::Type getDeclaredResult(FuncOp Kernel);

/// The storage that a parameter or result takes in Borsh.
mlir::Type getEncoding(mlir::Type T);

/// By code: the built-in errors, and those in `Declared` or else those that
/// `Module` raises.
std::map<uint64_t, ErrorAttr> collectErrors(mlir::ModuleOp Module,
                                            mlir::ArrayAttr Declared = {});

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_IR_SIGNATURES_H

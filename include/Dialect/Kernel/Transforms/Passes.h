//===- Passes.h - The passes of the kernel dialect --------------*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_PASSES_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/JSON.h"

namespace sbf::kernel {

/// The attribute by which an entry names the kernel that it was built around.
constexpr llvm::StringLiteral WrappedKernelAttr = "kernel.wraps";

/// What `kernel-build-entry` does.
mlir::LogicalResult buildEntry(mlir::ModuleOp Module, llvm::StringRef Kernel);

/// The arguments, result, types and errors of the kernel that `buildEntry` was
/// given, spelled as in an Anchor IDL. Null if there is no such kernel.
llvm::json::Value describeInterface(mlir::ModuleOp Module);

/// The Anchor IDL of the module's `kernel.program`. Null if there is none.
llvm::json::Value describeProgram(mlir::ModuleOp Module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Kernel/Transforms/Passes.h.inc"

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_PASSES_H

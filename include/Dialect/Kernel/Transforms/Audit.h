//===- Audit.h - What a reviewer needs to know of a program -----*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_AUDIT_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_AUDIT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace sbf::kernel {

/// The `program` and `instructions` of the report that docs/auditing.md
/// describes. Without a program, each kernel that none calls is an instruction.
mlir::FailureOr<llvm::json::Object> audit(mlir::ModuleOp Module);

/// `Entry`, with the `file`, `line` and `column` of `Loc` if it has any.
llvm::json::Object locate(llvm::json::Object Entry, mlir::Location Loc);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_AUDIT_H

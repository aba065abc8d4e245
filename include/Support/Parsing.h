//===- Parsing.h - Reading IR that may be anything --------------*- C++ -*-===//

#ifndef SBF_SUPPORT_PARSING_H
#define SBF_SUPPORT_PARSING_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sbf {

/// Reports an error if the brackets of a text nest too deeply. It is MLIR, or
/// LLVM IR if `Comment` is ";". Parsing, verifying and printing either takes
/// time and stack in proportion to the depth.
mlir::LogicalResult checkNesting(mlir::MLIRContext &Context,
                                 llvm::MemoryBufferRef Text,
                                 llvm::StringRef Comment = "//");

/// Parses and verifies MLIR. Gives null after reporting an error.
mlir::OwningOpRef<mlir::ModuleOp> parseModule(mlir::MLIRContext &Context,
                                              llvm::MemoryBufferRef Text);

} // namespace sbf

#endif // SBF_SUPPORT_PARSING_H

//===- Bindings.h - Kernels as C and JavaScript see them --------*- C++ -*-===//
//
// Each is written from modules of the kernel dialect, before they are lowered.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_BINDINGS_BINDINGS_H
#define SBF_BINDINGS_BINDINGS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace sbf::bindings {

/// A header for C and C++. Its own names start with `Name`.
std::string writeHeader(llvm::ArrayRef<mlir::ModuleOp> Modules,
                        llvm::StringRef Name);

/// An ES module around the exports of a build for wasm32. It lacks its first
/// line, which defines `url` as the place of the binary.
llvm::Expected<std::string>
writeJavaScript(llvm::ArrayRef<mlir::ModuleOp> Modules);

/// The type declarations of that module.
std::string writeTypeScript(llvm::ArrayRef<mlir::ModuleOp> Modules);

} // namespace sbf::bindings

#endif // SBF_BINDINGS_BINDINGS_H

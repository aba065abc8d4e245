//===- Frontend.h - From Python to the kernel dialect -----------*- C++ -*-===//

#ifndef SBF_FRONTEND_FRONTEND_H
#define SBF_FRONTEND_FRONTEND_H

#include "Frontend/Object.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <vector>

namespace sbf::frontend {

struct Boundary;

/// An imported Python file.
struct Program {
  std::string File;
  /// The kernel that `--entry` names, or null, and that name.
  const Object *Entry = nullptr;
  std::string EntryName;
  std::vector<const Object *> Kernels;
  /// The file's `sbf.Program`, or null.
  const Object *Contract = nullptr;
  /// Has each module of the standard library as an attribute.
  const Object *Library = nullptr;
  /// The author's exception classes, in order of definition.
  std::vector<const Object *> Errors;
  /// The classes that a header shows, whether or not a kernel uses them.
  std::vector<const Object *> Types;
  /// The kernels that get a function of C, as Exports.h describes it.
  std::vector<const Object *> Exports;
  /// Whether there is no program, and so nothing but the exports.
  bool IsOffChain = false;
  /// Whether the author did not choose them, so that generic ones are left out.
  bool ExportsAll = false;
  /// Where to describe the one export, if it is Python that will call it.
  Boundary *Described = nullptr;
  /// The class of that export, if it is a method.
  const Object *EntryClass = nullptr;
  /// Whether to note each assignment for the debugger.
  bool NamesVariables = false;
  /// Whether each statement starts with an `sbf.count`.
  bool CountsLines = false;
  /// The security.txt to embed, with its markers, if there is one.
  std::string SecurityText;
  /// The target's, in LLVM's notation. Addresses and C structs follow it.
  std::string DataLayout = "e-p:64:64-i64:64";
};

/// Translates the entry kernel, or else the file's `Program` or `@entrypoint`,
/// or else all its kernels, with everything that they call. Gives null after
/// emitting errors. Needs the stack that `runGuarded` gives.
mlir::OwningOpRef<mlir::ModuleOp> translate(mlir::MLIRContext &Context,
                                            const Program &Input);

} // namespace sbf::frontend

#endif // SBF_FRONTEND_FRONTEND_H

//===- Foreign.h - Calls between kernels and other languages ----*- C++ -*-===//

#ifndef SBF_FOREIGN_FOREIGN_H
#define SBF_FOREIGN_FOREIGN_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace sbf::foreign {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Foreign/Passes.h.inc"

/// Reads LLVM assembly. Gives null after reporting an error.
using Parser =
    llvm::function_ref<std::unique_ptr<llvm::Module>(llvm::MemoryBufferRef)>;

/// Defines each function of `Module` whose body the author wrote in IR.
mlir::LogicalResult addInlineBodies(llvm::Module &Module, Parser Parse,
                                    mlir::MLIRContext &Context);

/// Compares each call of an `@extern` function with its definition, if one of
/// `Modules` has that, and gives the call the definition's own type.
mlir::LogicalResult
matchDefinitions(llvm::ArrayRef<std::unique_ptr<llvm::Module>> Modules,
                 const llvm::Module *FromRust, mlir::MLIRContext &Context);

/// Erases the exports of `Modules` that no other input calls. `Imports` are the
/// symbols that objects leave undefined.
mlir::LogicalResult
chooseExports(llvm::ArrayRef<mlir::ModuleOp> Modules,
              llvm::ArrayRef<std::unique_ptr<llvm::Module>> Compiled,
              llvm::ArrayRef<std::string> Imports);

/// Whether compilers of C know a function of this name, even with no header.
bool isInCLibrary(llvm::StringRef Name);

} // namespace sbf::foreign

#endif // SBF_FOREIGN_FOREIGN_H

//===- LLVMBridge.h - Between MLIR and LLVM IR ------------------*- C++ -*-===//

#ifndef SBF_LLVMBRIDGE_LLVMBRIDGE_H
#define SBF_LLVMBRIDGE_LLVMBRIDGE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>

namespace llvm {
class GlobalValue;
class LLVMContext;
class Module;
} // namespace llvm

namespace sbf {

/// Adds the dialects and interfaces that both directions need.
void registerLLVMBridge(mlir::DialectRegistry &Registry);

/// Translates `Module` to the LLVM dialect, with sbf ops for syscalls and
/// intrinsics. Gives null after reporting an error.
mlir::OwningOpRef<mlir::ModuleOp>
importFromLLVM(std::unique_ptr<llvm::Module> Module,
               mlir::MLIRContext &Context);

/// Translates the LLVM dialect and sbf ops, which it first lowers in place.
/// Locations become debug locations, which produce DWARF only if asked to.
/// Gives null after reporting an error.
std::unique_ptr<llvm::Module> exportToLLVM(mlir::ModuleOp Module,
                                           llvm::LLVMContext &Context,
                                           bool EmitsDWARF = false);

/// Puts every list of uses in an order that depends on the IR alone, so that
/// a module compiles to the same bytes after it is printed and parsed.
void normalizeUseOrder(mlir::Operation *Root);

/// Reports the errors and warnings of `From` through `To`, at their debug
/// locations. `From.getDiagHandlerPtr()->HasErrors` tells if there were errors.
void forwardDiagnostics(llvm::LLVMContext &From, mlir::MLIRContext &To);

/// Lets `forwardDiagnostics` find the position of an error in inline assembly.
void locateInlineAssembly(llvm::Module &Module);

/// Where `Global` is defined, as far as that is known.
mlir::Location findDefinition(const llvm::GlobalValue &Global,
                              mlir::MLIRContext &Context);

/// The first place where `Module` uses `Symbol`, as far as that is known.
mlir::Location findUse(const llvm::Module &Module, llvm::StringRef Symbol,
                       mlir::MLIRContext &Context);

} // namespace sbf

#endif // SBF_LLVMBRIDGE_LLVMBRIDGE_H

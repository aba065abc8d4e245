//===- Toolchain.h - The steps that run on LLVM IR --------------*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_TOOLCHAIN_H
#define SBF_LIB_DRIVER_TOOLCHAIN_H

#include "Optimizer/Optimizer.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <optional>

namespace sbf {

/// LLVM, set up for one target and optimisation level. A step that fails
/// reports why through the MLIR context, and gives nothing.
class Toolchain {
public:
  /// With a triple, the target is not SBF but one of LLVM's own.
  static std::unique_ptr<Toolchain> create(mlir::MLIRContext &Context,
                                           llvm::StringRef Arch,
                                           llvm::StringRef Level,
                                           llvm::StringRef Triple = {},
                                           bool ForThisProcessor = false);
  ~Toolchain();

  llvm::TargetMachine &getMachine() const { return *Machine; }

  /// Reads LLVM assembly or bitcode.
  std::unique_ptr<llvm::Module> parse(llvm::MemoryBufferRef Input);

  /// Reads a static library of rustc's bitcode.
  std::unique_ptr<llvm::Module> parseRust(llvm::MemoryBufferRef Library);

  /// Translates the LLVM dialect and sbf ops.
  std::unique_ptr<llvm::Module> lower(mlir::ModuleOp Module,
                                      bool EmitsDWARF = false);

  /// Joins modules into one, which is empty if there are none.
  std::unique_ptr<llvm::Module>
  link(std::vector<std::unique_ptr<llvm::Module>> Modules);

  /// Optimises, and imports the result. `Imports` are the symbols that other
  /// objects of the program use.
  mlir::OwningOpRef<mlir::ModuleOp>
  optimize(std::unique_ptr<llvm::Module> Module, bool WholeProgram,
           llvm::ArrayRef<std::string> Imports = {});

  /// Runs the back end on a legal module.
  std::optional<std::string> emit(llvm::Module &Module,
                                  llvm::CodeGenFileType Kind);

private:
  explicit Toolchain(mlir::MLIRContext &Context);

  /// Whether neither `Outcome` nor any diagnostic of LLVM's was an error.
  bool succeeded(llvm::Error Outcome, llvm::StringRef File = {});

  llvm::Error adopt(llvm::Module &Module) const;

  mlir::MLIRContext &Context;
  llvm::LLVMContext LLVM;
  std::unique_ptr<llvm::TargetMachine> Machine;
  /// What `parseRust` gave, until it is linked.
  llvm::Module *FromRust = nullptr;
  OptLevel Level = OptLevel::ComputeUnits;
  bool IsNative = false;
};

} // namespace sbf

#endif // SBF_LIB_DRIVER_TOOLCHAIN_H

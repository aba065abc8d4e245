//===- Assembly.h - The assembly files of a build ---------------*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_ASSEMBLY_H
#define SBF_LIB_DRIVER_ASSEMBLY_H

#include "Driver/Build.h"
#include "Target/SBF/Assembler.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace sbf {

class AssemblyInputs {
public:
  explicit AssemblyInputs(mlir::MLIRContext &Context) : Context(Context) {}

  /// Gives the object, or null after reporting errors.
  std::unique_ptr<llvm::MemoryBuffer> add(llvm::MemoryBufferRef Source,
                                          const BuildOptions &Options,
                                          bool IsWholeProgram);

  /// The same, in the assembly language of one of LLVM's own targets.
  std::unique_ptr<llvm::MemoryBuffer> add(llvm::MemoryBufferRef Source,
                                          llvm::TargetMachine &Machine);

  /// Where the files first use or define a symbol, if they do.
  mlir::Location find(llvm::StringRef Symbol) const;

private:
  mlir::Location locate(const Assembly::Position &Where) const;
  void report(const Assembly::Message &Said) const;

  mlir::MLIRContext &Context;
  llvm::StringMap<Assembly::Position> Symbols;
};

/// The version for a build that names none.
std::string chooseArch(llvm::ArrayRef<BuildInput> Inputs);

} // namespace sbf

#endif // SBF_LIB_DRIVER_ASSEMBLY_H

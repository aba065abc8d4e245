//===- Optimizer.h - LLVM's optimiser, set up for SBF -----------*- C++ -*-===//

#ifndef SBF_OPTIMIZER_OPTIMIZER_H
#define SBF_OPTIMIZER_OPTIMIZER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace sbf {

/// The symbol at which a program starts.
inline constexpr llvm::StringLiteral EntrySymbol = "entrypoint";

enum class OptLevel : uint8_t { None, ComputeUnits, Size };

/// Reads "0", "2" or "s".
llvm::Expected<OptLevel> parseOptLevel(llvm::StringRef Name);

inline llvm::CodeGenOptLevel getCodeGenLevel(OptLevel Level) {
  return Level == OptLevel::None ? llvm::CodeGenOptLevel::None
                                 : llvm::CodeGenOptLevel::Default;
}

/// Makes `Module`, from whichever front end, a module for `Machine`. Whatever
/// the data layout that it declared has placed stays where it is.
llvm::Error adoptTarget(llvm::Module &Module,
                        const llvm::TargetMachine &Machine);

/// Turns every use of a syscall into a direct call of a declaration with the
/// syscall's own signature and exact memory attributes.
void canonicalizeSyscalls(llvm::Module &Module);

struct OptimizerOptions {
  OptLevel Level = OptLevel::ComputeUnits;
  /// Whether only the entry symbol and `Imports` are used from outside. Has no
  /// effect on a module that lacks the entry symbol.
  bool WholeProgram = true;
  /// The symbols that other objects of the program use.
  llvm::ArrayRef<std::string> Imports;
};

/// Links in what `Module` needs of the C library, and optimises it. Errors
/// that have a source line go to the module's context.
llvm::Error optimize(llvm::Module &Module, llvm::TargetMachine &Machine,
                     const OptimizerOptions &Options);

/// Removes the calls that stand for `sbf.usually`.
void dropHints(llvm::Module &Module);

/// Runs LLVM's verifier, which lets faulty debug information pass.
llvm::Error verify(const llvm::Module &Module);

} // namespace sbf

#endif // SBF_OPTIMIZER_OPTIMIZER_H

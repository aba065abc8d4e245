//===- SBF.h - What the rest of the compiler needs from the back end ------===//

#ifndef SBF_TARGET_SBF_SBF_H
#define SBF_TARGET_SBF_SBF_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <string>
#include <vector>

namespace llvm {
class MemoryBufferRef;
class Module;
class TargetMachine;
} // namespace llvm

namespace sbf {

/// Registers the target and its passes. May be called any number of times.
void initializeTarget();

/// Makes a machine for one SBPF version; fails if `Arch` names none.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(llvm::StringRef Arch, llvm::CodeGenOptLevel Level);

/// Whether SBFVersions.td gives `Arch` the feature. False for unknown names.
bool archHasFeature(llvm::StringRef Arch, llvm::StringRef Feature);

/// The versions, oldest first. A name's index is its ELF `e_flags` value.
std::vector<std::string> getArchNames();

/// Stores the variadic arguments of each call in memory, and expands `va_arg`.
/// The back end does this too, but a caller that is about to change the types
/// of values must do it first, since the types decide the layout.
void packVariadicArguments(llvm::Module &M);

/// Where the stack has gaps, makes locals over a page use the C library's
/// allocator, unless the program manages the heap itself. The library has to be
/// linked afterwards.
void moveLargeLocalsToHeap(llvm::Module &M, const llvm::TargetMachine &TM);

/// The `main` of `sbf-llc`.
int runLlc(int Argc, char **Argv);

} // namespace sbf

#endif // SBF_TARGET_SBF_SBF_H

//===- Steps.h - What surrounds LLVM's own passes ---------------*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_STEPS_H
#define SBF_LIB_OPTIMIZER_STEPS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace sbf {

/// Moves what rustc has put in a GPU's address spaces to the default one.
llvm::Error flattenAddressSpaces(llvm::Module &Module);

/// Makes the entry function return a whole word, and run the constructors and
/// destructors that no loader will.
void completeEntrypoint(llvm::Module &Module);

/// Links in the C library's definitions of what `Module` declares, but for the
/// functions named in `Withheld`.
llvm::Error linkLibrary(llvm::Module &Module,
                        const llvm::TargetMachine &Machine,
                        llvm::ArrayRef<llvm::StringRef> Withheld);

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_STEPS_H

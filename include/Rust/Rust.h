//===- Rust.h - What rustc makes, as one module -----------------*- C++ -*-===//

#ifndef SBF_RUST_RUST_H
#define SBF_RUST_RUST_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace sbf::rust {

/// Joins what a static library of bitcode exports under plain names, such as
/// `entrypoint`, with all that those need. The rest is never read.
llvm::Expected<std::unique_ptr<llvm::Module>>
readLibrary(llvm::MemoryBufferRef Library, llvm::LLVMContext &Context,
            const llvm::TargetMachine &Machine);

/// Gives `Library` the signatures that `Other` has for the functions between
/// them. If they cannot mean the same, reports that and gives false.
bool connectToC(llvm::Module &Library, const llvm::Module &Other);

} // namespace sbf::rust

#endif // SBF_RUST_RUST_H

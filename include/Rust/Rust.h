//===- Rust.h - What rustc makes, as one module -----------------*- C++ -*-===//

#ifndef SBF_RUST_RUST_H
#define SBF_RUST_RUST_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace sbf::rust {

/// Joins what a static library of bitcode exports under plain names, such as
/// `entrypoint`, with all that those need. The rest is never read.
llvm::Expected<std::unique_ptr<llvm::Module>>
readLibrary(llvm::MemoryBufferRef Archive, llvm::LLVMContext &Context);

} // namespace sbf::rust

#endif // SBF_RUST_RUST_H

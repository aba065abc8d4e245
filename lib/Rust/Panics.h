//===- Panics.h - Make the code that reports a panic small ------*- C++ -*-===//

#ifndef SBF_LIB_RUST_PANICS_H
#define SBF_LIB_RUST_PANICS_H

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace sbf::rust {

/// If the program's panic handler formats nothing, lets the optimiser see that
/// where each panic starts.
void exposeQuietHandler(llvm::Function &Handler);

/// Has the functions that run only on the way to a panic optimised for size.
void shrinkDoomedFunctions(llvm::Module &Module);

} // namespace sbf::rust

#endif // SBF_LIB_RUST_PANICS_H

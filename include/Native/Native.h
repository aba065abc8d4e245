//===- Native.h - LLVM's own back ends: the host and wasm32 -----*- C++ -*-===//

#ifndef SBF_NATIVE_NATIVE_H
#define SBF_NATIVE_NATIVE_H

#include "Optimizer/Optimizer.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/TargetParser/Triple.h"

namespace sbf {

/// What kernels log through: `void (const char *Text, uint32_t Length)`.
inline constexpr llvm::StringLiteral LogSymbol = "sbf_on_log";

/// Registers the back ends. No build for SBF pays for that.
void initializeNativeTargets();

/// Says so if there is no back end for `Triple`.
llvm::Error checkNativeTriple(const llvm::Triple &Triple);

/// A machine for the plainest processor of `Triple` that rounds floats exactly,
/// or for the one that runs this process.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createNativeMachine(const llvm::Triple &Triple, OptLevel Level,
                    bool ForThisProcessor = false);

/// What `rules/host.mlir` may ask of `Machine`.
llvm::SmallVector<std::string>
getRuleFeatures(const llvm::TargetMachine &Machine);

/// Makes `Module` one for `Machine`, unless it is for another.
llvm::Error adoptNativeTarget(llvm::Module &Module,
                              const llvm::TargetMachine &Machine);

/// Defines the syscalls that have a meaning off chain, and optimises. The other
/// syscalls are errors at their source lines, in the module's context.
llvm::Error optimizeNative(llvm::Module &Module, llvm::TargetMachine &Machine,
                           OptLevel Level);

/// Expands what a 32-bit back end would leave to a compiler's library.
void expandLibraryCalls(llvm::Module &Module);

/// Makes a shared library, or a WebAssembly module, of objects. The stack of
/// such a module has room for `Frames` bytes of variables. A library has the
/// loader bring in those named in `Needed`.
llvm::Expected<std::string>
linkNative(llvm::ArrayRef<llvm::MemoryBufferRef> Objects,
           const llvm::Triple &Triple, uint64_t Frames,
           llvm::ArrayRef<std::string> Needed);

} // namespace sbf

#endif // SBF_NATIVE_NATIVE_H

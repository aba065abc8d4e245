//===- Runtime.h - Prebuilt C for a program to link -------------*- C++ -*-===//

#ifndef SBF_OPTIMIZER_RUNTIME_H
#define SBF_OPTIMIZER_RUNTIME_H

#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace sbf {

/// Reads the bitcode of a resource, as a module for `Machine`.
llvm::Expected<std::unique_ptr<llvm::Module>>
readRuntime(llvm::StringRef Resource, llvm::LLVMContext &Context,
            const llvm::TargetMachine &Machine);

} // namespace sbf

#endif // SBF_OPTIMIZER_RUNTIME_H

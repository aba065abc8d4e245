//===- Clang.h - Compile C to bitcode ---------------------------*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_CLANG_H
#define SBF_LIB_DRIVER_CLANG_H

#include "Driver/Build.h"
#include "llvm/Support/MemoryBuffer.h"

namespace sbf {

/// Gives the unoptimised bitcode of a C file, or null after an error.
std::unique_ptr<llvm::MemoryBuffer>
runClang(Session &Current, llvm::StringRef Path, const BuildOptions &Options);

} // namespace sbf

#endif // SBF_LIB_DRIVER_CLANG_H

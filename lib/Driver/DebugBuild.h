//===- DebugBuild.h - A side file that changes no byte ----------*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_DEBUGBUILD_H
#define SBF_LIB_DRIVER_DEBUGBUILD_H

#include "Driver/Build.h"

namespace sbf {

using BuildFunction = llvm::function_ref<std::optional<BuildOutput>(
    std::vector<BuildInput>, const BuildOptions &)>;

/// The program that a build without `Debug` gives, with a side file for it.
std::optional<BuildOutput> buildWithDebugFile(Session &Current,
                                              llvm::ArrayRef<BuildInput> Inputs,
                                              BuildOptions Options,
                                              BuildFunction Build);

} // namespace sbf

#endif // SBF_LIB_DRIVER_DEBUGBUILD_H

//===- Sources.h - The files that inputs bring in ---------------*- C++ -*-===//

#ifndef SBF_SUPPORT_SOURCES_H
#define SBF_SUPPORT_SOURCES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace sbf {

/// Says that the program depends on this file, unless it is one of ours.
void noteSource(llvm::StringRef Path);

/// Runs `Build`, and returns what it has noted on this thread.
std::vector<std::string> collectSources(llvm::function_ref<void()> Build);

} // namespace sbf

#endif // SBF_SUPPORT_SOURCES_H

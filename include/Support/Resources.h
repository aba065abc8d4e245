//===- Resources.h - Data files that come with the compiler -----*- C++ -*-===//

#ifndef SBF_SUPPORT_RESOURCES_H
#define SBF_SUPPORT_RESOURCES_H

#include "llvm/ADT/Twine.h"

#include <string>

namespace sbf {

/// The path of a rule file, header or bitcode file installed beside the
/// library.
std::string getResourcePath(const llvm::Twine &Name);

} // namespace sbf

#endif // SBF_SUPPORT_RESOURCES_H

//===- Files.h - Reading and writing the user's files -----------*- C++ -*-===//

#ifndef SBF_SUPPORT_FILES_H
#define SBF_SUPPORT_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace sbf {

/// Reads a regular file of limited size, without the byte order mark of a text.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef Path);

/// A path, and what to write there.
using OutputFile = std::pair<std::string, std::string>;

/// Writes all of the files whole, or leaves the earlier ones as they were.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> Files);

} // namespace sbf

#endif // SBF_SUPPORT_FILES_H

//===- SBFSourceFiles.h - Assembly files, as LLVM's lexer needs them ------===//

#ifndef SBF_LIB_TARGET_SBF_ASMPARSER_SBFSOURCEFILES_H
#define SBF_LIB_TARGET_SBF_ASMPARSER_SBFSOURCEFILES_H

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace llvm::SBF {

/// Blanks comments, and respells numbers that have separators or leading zeros.
/// Everything keeps its line and column.
std::unique_ptr<MemoryBuffer> normalizeSource(MemoryBufferRef Source);

/// The files that `.include` may read, each normalised.
IntrusiveRefCntPtr<vfs::FileSystem> createIncludeFileSystem();

} // namespace llvm::SBF

#endif // SBF_LIB_TARGET_SBF_ASMPARSER_SBFSOURCEFILES_H

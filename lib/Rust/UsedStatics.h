//===- UsedStatics.h - Read bitcode with a #[used] static -------*- C++ -*-===//

#ifndef SBF_LIB_RUST_USEDSTATICS_H
#define SBF_LIB_RUST_USEDSTATICS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace sbf::rust {

/// Turns the lists of used globals in `Bitcode` into declarations, in place.
llvm::Error clearUsedLists(llvm::MutableArrayRef<char> Bitcode);

} // namespace sbf::rust

#endif // SBF_LIB_RUST_USEDSTATICS_H

//===- JavaScript.h - What a module and its types agree on ------*- C++ -*-===//

#ifndef SBF_LIB_BINDINGS_JAVASCRIPT_H
#define SBF_LIB_BINDINGS_JAVASCRIPT_H

#include "Exported.h"

namespace sbf::bindings {

/// What follows `as` in an `export` statement.
std::string spellExport(llvm::StringRef Name);

/// The expression for the default of a parameter that has one.
std::string spellDefault(const Slot &Parameter);

/// What the runtime exports, unless a kernel has the name.
llvm::SmallVector<llvm::StringRef>
getExtraExports(llvm::ArrayRef<Export> Kernels);

} // namespace sbf::bindings

#endif // SBF_LIB_BINDINGS_JAVASCRIPT_H

//===- LoadFacts.h - What a front end knows of a loaded value ---*- C++ -*-===//

#ifndef SBF_LLVMBRIDGE_LOADFACTS_H
#define SBF_LLVMBRIDGE_LOADFACTS_H

#include "llvm/ADT/StringRef.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace sbf {

/// On a load: `#llvm.constant_range`, for LLVM's `!range`.
inline constexpr llvm::StringLiteral RangeAttrName = "sbf.range";
/// On a load: a unit, for LLVM's `!nonnull`.
inline constexpr llvm::StringLiteral NonNullAttrName = "sbf.nonnull";

/// Carries both through the LLVM dialect, which has no place for them.
void registerLoadFacts(mlir::DialectRegistry &Registry);

} // namespace sbf

#endif // SBF_LLVMBRIDGE_LOADFACTS_H

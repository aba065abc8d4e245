//===- ByteSources.h - Where each byte of an integer comes from -*- C++ -*-===//

#ifndef SBF_LIB_OPTIMIZER_BYTESOURCES_H
#define SBF_LIB_OPTIMIZER_BYTESOURCES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {
class AAResults;
} // namespace llvm

namespace sbf {

/// Byte `Index` of `Source`, or the constant `Index` if there is no source.
struct ByteSource {
  llvm::Value *Source = nullptr;
  unsigned Index = 0;

  bool isZero() const { return !Source && !Index; }
};

/// The lowest byte comes first.
using ByteSources = llvm::SmallVector<ByteSource, 8>;

/// The size of an integer of whole bytes that fits a register, or else 0.
unsigned countBytes(llvm::Type *Ty);

/// Looks through the shifts, masks and casts that only move the bytes of `V`.
ByteSources traceBytes(llvm::Value *V);

/// The address of an access, as a base and a constant.
std::pair<llvm::Value *, int64_t> splitAddress(llvm::Instruction &Access);

/// If `Bytes` lie side by side in memory, in either order, and are still there
/// at the builder's position, loads them at once.
llvm::Value *loadTogether(llvm::IRBuilder<> &Builder,
                          llvm::ArrayRef<ByteSource> Bytes,
                          llvm::AAResults &Aliases);

/// How many instructions apart accesses may be and still merge.
inline constexpr unsigned MergeWindow = 128;

} // namespace sbf

#endif // SBF_LIB_OPTIMIZER_BYTESOURCES_H

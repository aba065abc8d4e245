//===- Layout.h - Where the bytes of a value lie ----------------*- C++ -*-===//
//
// The layout is Borsh: little-endian, fields in order, no padding. The frame,
// tables, instruction data and return data all use it, so each is read in
// place. A struct may ask for aligned fields instead; its type then records the
// padding, so that only `layOut` needs to know the target.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_LAYOUT_H
#define SBF_DIALECT_KERNEL_IR_LAYOUT_H

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "llvm/ADT/APInt.h"

#include <optional>
#include <string>

namespace llvm {
class DataLayout;
} // namespace llvm

namespace sbf::kernel {

/// No storage and no bytes are longer than this.
constexpr uint64_t MaxSize = UINT32_MAX;

/// The capacity of a vector whose length has no bound.
constexpr uint64_t Unbounded = MaxSize;

/// Whether a storage type has no vector and no union in it.
bool isFixedSize(mlir::Type Storage);

/// Whether every vector in a storage type has a capacity.
bool isBounded(mlir::Type Storage);

/// Whether some bytes of a storage type belong to no field.
bool hasPadding(mlir::Type Storage);

/// The size of the shortest value of a storage type.
uint64_t getLeastSize(mlir::Type Storage);

/// The size of the value whose bytes are all 0.
uint64_t getClearedSize(mlir::Type Storage);

/// The largest size in bytes of a storage type: `MaxSize` if it has no bound,
/// and `MaxSize + 1` if it is too large.
uint64_t getSize(mlir::Type Storage);

/// Where a field starts in a struct or tuple, if all before it are full.
uint64_t getFieldOffset(mlir::Type Storage, unsigned Position);

/// What the address of a storage type should be a multiple of, for the sake of
/// other languages. Kernels themselves read at any address.
unsigned getAlignment(mlir::Type Storage);

/// `Packed` with its fields from `First` on aligned as `Kind` says, counting
/// from the start of that field. They must have fixed sizes.
StructType layOut(StructType Packed, LayoutKind Kind,
                  const llvm::DataLayout &Target, unsigned First = 0);

/// Appends whole bytes as they lie in memory.
void appendBytes(const llvm::APInt &Bits, std::string &Out);

/// The bytes of a `kernel.table`; nothing if `Contents` is not a `Storage`.
std::optional<std::string> encodeTable(mlir::Attribute Contents,
                                       mlir::Type Storage);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_IR_LAYOUT_H

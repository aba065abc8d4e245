// Layout.h - Where the bytes of a value lie.
// The layout is Borsh: little-endian, fields in order, no padding. The frame,
// tables, instruction data and return data all use it, so each is read in
// place.

#ifndef SBF_DIALECT_KERNEL_IR_LAYOUT_H
#define SBF_DIALECT_KERNEL_IR_LAYOUT_H

#include "mlir/IR/Attributes.h"
#include "mlir/IR/Types.h"
#include "llvm/ADT/APInt.h"

#include <optional>
#include <string>

namespace sbf::kernel {

/// No storage and no bytes are longer than this.
constexpr uint64_t MaxSize = UINT32_MAX;

/// Whether a storage type has no vector in it.
bool isFixedSize(mlir::Type Storage);

/// The size of a storage type when each vector in it is empty.
uint64_t getLeastSize(mlir::Type Storage);

/// The largest size in bytes of a storage type, or `MaxSize + 1` if it is too
/// large.
uint64_t getSize(mlir::Type Storage);

/// Where a field starts in a struct or tuple, if all before it are full.
uint64_t getFieldOffset(mlir::Type Storage, unsigned Position);

/// Appends whole bytes as they lie in memory.
void appendBytes(const llvm::APInt &Bits, std::string &Out);

/// The bytes of a `kernel.table`; nothing if `Contents` is not a `Storage`.
std::optional<std::string> encodeTable(mlir::Attribute Contents,
                                       mlir::Type Storage);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_IR_LAYOUT_H

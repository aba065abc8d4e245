//===- Memory.h - Stack slots and constant data -----------------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_MEMORY_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_MEMORY_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace sbf::legalize {

/// The bytes from one `T` to the next in an array.
uint64_t getStride(mlir::Type T, const mlir::DataLayout &Layout);

/// What `Address` adds to its base, if that is plainly a constant.
std::optional<int64_t> getByteOffset(mlir::LLVM::GEPOp Address,
                                     const mlir::DataLayout &Layout);

/// The integer that `Load` reads from a constant global, if it can be told.
std::optional<llvm::APInt> readConstant(mlir::LLVM::LoadOp Load,
                                        const mlir::SymbolTable &Globals);

/// Turns stack slots that are only loaded and stored, at constant offsets, into
/// values. Says whether there were any.
bool promoteSlots(mlir::Region &Body);

/// Makes one of slots that do not escape and are never in use together.
void overlapSlots(mlir::Region &Body);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_MEMORY_H

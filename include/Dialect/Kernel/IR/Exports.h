//===- Exports.h - Kernels that other languages call as C -------*- C++ -*-===//
//
// An export returns its error code, or 0. Its parameters follow `getPassing`,
// and after them comes an address for each result. Bytes are returned in the
// caller's buffer, with the address of a size: room going in, length coming
// out.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_EXPORTS_H
#define SBF_DIALECT_KERNEL_IR_EXPORTS_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace sbf::kernel {

/// On a `kernel.func` that no kernel calls: its symbol.
constexpr llvm::StringLiteral ExportAttr = "kernel.export";
/// On a parameter that the export may change. Nothing else may overlap it.
constexpr llvm::StringLiteral ChangesAttr = "kernel.changes";
/// On the function: the types of which it may put a new one in a parameter.
constexpr llvm::StringLiteral ReplacesAttr = "kernel.replaces";
/// On the function: a dictionary of its parameters' defaults. None is a unit,
/// an enum's member its name, and a struct the array of its fields. A variant
/// is a dictionary of one struct, and a tuple of one item is that item.
constexpr llvm::StringLiteral DefaultsAttr = "kernel.defaults";
/// On a parameter or result of bytes that the author declared as `str`.
constexpr llvm::StringLiteral TextAttr = "kernel.text";
/// On a module: the types that its author defines, whether or not it uses them.
constexpr llvm::StringLiteral TypesAttr = "kernel.types";

/// How many bytes an export may make that do not fit a frame, as on chain.
constexpr uint64_t HeapSize = 32 << 10;

enum class Passing : uint8_t {
  /// In its own C type. A bool or an enum is a byte.
  Value,
  /// Storage, or an integer of more than 64 bits.
  Address,
  /// Bytes: an address and a `size_t`.
  Span
};

/// `Flat` is a type that `flattenType` gives.
inline Passing getPassing(mlir::Type Flat) {
  if (mlir::isa<BytesType>(Flat))
    return Passing::Span;
  bool IsWide = Flat.isInteger() && Flat.getIntOrFloatBitWidth() > 64;
  return IsWide || mlir::isa<RefType>(Flat) ? Passing::Address : Passing::Value;
}

inline bool isExport(FuncOp Kernel) { return Kernel->hasAttr(ExportAttr); }

inline llvm::SmallVector<FuncOp> getExports(mlir::ModuleOp Module) {
  return llvm::to_vector(
      llvm::make_filter_range(Module.getOps<FuncOp>(), isExport));
}

inline llvm::StringRef getExportName(FuncOp Export) {
  auto Name = Export->getAttrOfType<mlir::StringAttr>(ExportAttr);
  return Name ? Name.getValue() : Export.getName();
}

/// Makes `Export` start by checking the bools, enums and lengths in the storage
/// that it is given, which range analysis trusts.
void validateArguments(FuncOp Export);

// These count flattened parameters and results.
inline bool isChanged(FuncOp Export, unsigned Parameter) {
  return bool(Export.getArgAttr(Parameter, ChangesAttr));
}
inline bool isText(FuncOp Export, unsigned Parameter) {
  return bool(Export.getArgAttr(Parameter, TextAttr));
}
inline bool isTextResult(FuncOp Export, unsigned Result) {
  return bool(Export.getResultAttr(Result, TextAttr));
}

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_IR_EXPORTS_H

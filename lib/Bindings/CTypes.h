//===- CTypes.h - The kernel dialect's types, in C --------------*- C++ -*-===//

#ifndef SBF_LIB_BINDINGS_CTYPES_H
#define SBF_LIB_BINDINGS_CTYPES_H

#include "Exported.h"

namespace sbf::bindings {

/// Whether C, C++ or a header that ours includes has a use for `Name`.
bool isReservedInC(llvm::StringRef Name);

/// Spells types, and collects the definitions of those that need one.
class CTypes {
public:
  /// What the names of types and constants are taken from.
  explicit CTypes(Scope &Globals) : Globals(Globals) {}

  /// Declares `Name` as a `T`, as in `uint8_t key[32]`.
  std::string declare(mlir::Type T, const llvm::Twine &Name);
  /// The name of a `T` that is not an array.
  std::string spell(mlir::Type T);
  /// A scope for fields or parameters, whose names must not hide a type.
  Scope makeInnerScope() const;

  /// Each after those that it uses.
  std::string Definitions;

private:
  struct Field {
    std::string Name;
    mlir::Type Type;
    uint64_t Offset;
  };

  std::string getDescription(mlir::Type T);
  void define(mlir::Type T);
  std::string defineRecord(mlir::Type T, llvm::StringRef Name,
                           llvm::SmallVector<Field> Fields);
  std::string defineUnion(kernel::UnionType Union, llvm::StringRef Name);
  std::string defineTags(llvm::StringRef Name,
                         llvm::ArrayRef<mlir::StringAttr> Tags);

  Scope &Globals;
  llvm::DenseMap<mlir::Type, std::string> Names;
  llvm::StringSet<> TypeNames;
};

} // namespace sbf::bindings

#endif // SBF_LIB_BINDINGS_CTYPES_H

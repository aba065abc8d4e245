//===- Borsh.h - Builds code for arguments and results ----------*- C++ -*-===//
//
// Storage is laid out as Borsh is, so values are checked and used in place.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_BORSH_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_BORSH_H

#include "KernelBuilder.h"

namespace sbf::kernel {

/// Reads values from untrusted bytes, and fails with `Error` on a bad one.
class BorshReader {
public:
  BorshReader(KernelBuilder &B, mlir::Value Address, mlir::Value Length,
              ErrorAttr Error)
      : B(B), Address(Address), Length(Length), Error(Error),
        Offset(B.number(0)) {}

  /// Parameters of these flattened types. If `IsAll`, nothing may follow them.
  llvm::SmallVector<mlir::Value> read(mlir::TypeRange Types, bool IsAll);

  /// For bytes that may not be written. Padding is otherwise set to 0, so that
  /// what a caller hides there reaches no account, event or result.
  void keepPadding() { ClearsPadding = false; }

  /// Passes over bytes that are known to be there.
  void skip(uint64_t Count) { Offset = B.add(Offset, Count); }

  /// How many bytes have been read.
  mlir::Value getOffset() const { return Offset; }

private:
  void advance(mlir::Type Storage);
  void advanceVector(mlir::Value At, VectorType List);
  void advanceUnion(mlir::Value At, UnionType Union);
  void advanceItems(mlir::Value Count, mlir::Type Element);
  void need(mlir::Value More);
  bool needsVisit(mlir::Type Storage) const;
  void checkFixed(mlir::Value At, mlir::Type Storage);
  void checkText(mlir::Value At, mlir::Value Count);

  KernelBuilder &B;
  mlir::Value Address;
  mlir::Value Length;
  ErrorAttr Error;
  mlir::Value Offset;
  /// The least length that holds everything, given the lengths read so far.
  mlir::Value Needed;
  bool ClearsPadding = true;
};

/// Reports why values of these types cannot cross the program's boundary.
mlir::LogicalResult checkEncodable(FuncOp Kernel, mlir::TypeRange Arguments);

/// Makes the results, if there are any, the return data.
void setReturnData(KernelBuilder &B, mlir::ValueRange Results);

/// Adds an empty `entrypoint` to a module that has none, and moves `B` into it.
mlir::FailureOr<FuncOp> addEntrypoint(KernelBuilder &B, mlir::ModuleOp Module);

/// The length of the instruction data at `Data`, which lies just before it.
mlir::Value getDataLength(KernelBuilder &B, mlir::Value Data);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_BORSH_H

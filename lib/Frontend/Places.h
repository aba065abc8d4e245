//===- Places.h - What each reference and view can point to -----*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_PLACES_H
#define SBF_LIB_FRONTEND_PLACES_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace sbf::frontend {

/// A part of some storage.
struct Place {
  /// Stands for an index that is not known.
  static constexpr int64_t Any = -1;

  bool operator==(const Place &Other) const {
    return Root == Other.Root && Path == Other.Path;
  }
  /// Whether one of the two may be the other, or a part of it.
  bool mayOverlap(const Place &Other) const;
  bool mayContain(const Place &Other) const {
    return Path.size() <= Other.Path.size() && mayOverlap(Other);
  }
  /// Whether it may lie after `Other` in the same storage. Any index before its
  /// last `OwnSteps` steps is known to be the same in both.
  bool follows(const Place &Other, size_t OwnSteps) const;
  /// The type at the end of the path, or after its first `Depth` steps.
  mlir::Type getType(size_t Depth = SIZE_MAX) const;
  Place forgetIndices() const;
  /// Whether it is this field of an account's header.
  bool isHeaderField(llvm::StringRef Name) const;
  /// Whether it lies in the fields of an account that is its root.
  bool isAccountData() const;
  Place descend(llvm::ArrayRef<int64_t> Steps) const;
  /// The position of the parameter that is its root.
  std::optional<unsigned> getParameter() const;
  /// Whether its root is storage of the function's own.
  bool isLocal() const;
  /// Whether it is a parameter of fixed bytes, which the caller may have made
  /// for this call alone.
  bool mayBeTemporaryBytes() const;
  /// Whether it was reached through a raw address.
  bool isRaw() const { return Root.getDefiningOp<kernel::RefAtOp>(); }

  /// An allocation, a call's result, a parameter, a table or a raw address.
  mlir::Value Root;
  /// The fields and elements that lead from there.
  llvm::SmallVector<int64_t, 2> Path;
};

/// What one result of a function points to, in the function's own terms.
struct ResultPlaces {
  /// Whether it is an existing array or struct, and not a new one.
  bool IsReference = false;
  llvm::SmallVector<Place, 1> Places;
};

/// The places of every reference and view in a function. Bytes that an op makes
/// never change, so they have none.
class PlaceAnalysis {
public:
  using ResultLookup = llvm::function_ref<const ResultPlaces &(mlir::OpResult)>;

  PlaceAnalysis(kernel::FuncOp Function, ResultLookup GetResult);

  llvm::ArrayRef<Place> get(mlir::Value Pointer) const;
  /// Where a place of the callee lies for the caller.
  llvm::SmallVector<Place> translate(const Place &InCallee,
                                     kernel::CallOp Call) const;
  /// Every value that has a place, in a fixed order.
  auto getPointers() const { return llvm::make_first_range(Places); }

private:
  void add(mlir::Value Pointer, llvm::SmallVector<Place> New);
  void visit(mlir::Operation *Op, ResultLookup GetResult);

  llvm::MapVector<mlir::Value, llvm::SmallVector<Place, 1>> Places;
  llvm::SetVector<mlir::Operation *> Pending;
};

/// The reference that `Part` is a field, an element or a payload of, or null.
mlir::Value getContainer(mlir::Value Part);

/// How many steps lead to `Pointer` from the nearest reference that `Other` is
/// reached through too; `SIZE_MAX` if there is none.
size_t countOwnSteps(mlir::Value Pointer, mlir::Value Other);

/// The view of which `Ref` is the address, if that is how it was made.
mlir::Value getPassedBytes(mlir::Value Ref);

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_PLACES_H

//===- Aliasing.h - Where storage in place differs from Python --*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_ALIASING_H
#define SBF_LIB_FRONTEND_ALIASING_H

#include "Dialect/Kernel/IR/KernelOps.h"
#include "Reporter.h"

namespace sbf::frontend {

/// Something that a function does to storage.
struct Effect {
  enum Category {
    /// Writes a part of a new value.
    Initialise,
    /// Starts a new value, in storage that each run of this code reuses.
    Create,
    /// Changes an existing value.
    Mutate,
    /// Puts another array or struct where one was. In Python the old one would
    /// live on.
    Replace,
    /// Changes a length, and so moves all that follows.
    Resize,
    /// Passes an account, writable, to another program.
    Lend,
    Close,
    /// Says what an account is for.
    Tie,
    /// Only keeps a reference from being erased as dead.
    Keep,
  };

  Category Kind;
  mlir::Operation *Op;
  mlir::Value Target;
  /// Whether it is done to any of the target's items, and not to itself.
  bool OfItems = false;
};

/// What the IR of a function does not say about its references.
struct StorageUse {
  struct Account {
    mlir::Value Record;
    llvm::StringRef Name;
    mlir::Location Loc;
    bool IsSigner;
  };

  std::vector<Effect> Effects;
  /// Ops that exist only to give an effect a place.
  std::vector<mlir::Operation *> Anchors;
  /// The raw references that are whole values, such as accounts, and the
  /// accounts that others own.
  llvm::DenseSet<mlir::Value> Records, External;
  /// The accounts that may not change, each with what to do about it.
  llvm::DenseMap<mlir::Value, std::string> ReadOnly;
  std::vector<Account> MustBeTied;
  /// Storage that stands for a list with no declared type.
  llvm::DenseSet<mlir::Value> Undeclared;
  /// Ops that store their last operand, which nothing else may hold.
  std::vector<mlir::Operation *> Moves;
  /// References to an array that stand for a slice of it, made earlier.
  llvm::DenseSet<mlir::Value> Slices;
};

/// Refuses the uses of references whose meaning would differ from Python's, and
/// copies the bytes that would change under a view. Refuses recursion too.
/// A function that returns what its caller can reach already is made to return
/// the address, where the dialect would return a copy.
void checkAliasing(mlir::ModuleOp Module,
                   const llvm::DenseMap<mlir::Operation *, StorageUse> &Uses,
                   Reporter &Errors);

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_ALIASING_H

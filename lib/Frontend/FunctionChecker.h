//===- FunctionChecker.h - Checks one function's references -----*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_FUNCTIONCHECKER_H
#define SBF_LIB_FRONTEND_FUNCTIONCHECKER_H

#include "Aliasing.h"
#include "Places.h"

namespace sbf::frontend {

/// An effect, resolved to one of the places that it may touch.
struct Change {
  Effect::Category Kind;
  mlir::Operation *Op;
  Place Target;
  /// The reference by which it is made, unless a callee makes it.
  mlir::Value Through = nullptr;
};

/// What a function's callers must know. Places are rooted at its parameters.
struct Summary {
  bool IsComplete = false;
  std::vector<Change> Changes;
  std::vector<ResultPlaces> Results;
  /// The keys that it compares or stores.
  std::vector<Place> Ties;
};

using SummaryLookup = llvm::function_ref<const Summary &(kernel::CallOp)>;

class FunctionChecker {
public:
  FunctionChecker(kernel::FuncOp Function, const StorageUse &Use,
                  SummaryLookup GetSummary, Reporter &Errors)
      : Function(Function), Use(Use), GetSummary(GetSummary), Errors(Errors),
        Places(Function, [&](mlir::OpResult Output) -> const ResultPlaces & {
          return getResult(Output);
        }) {}

  Summary run(bool HasCallers);

private:
  const ResultPlaces &getResult(mlir::OpResult Output) const {
    return GetSummary(llvm::cast<kernel::CallOp>(Output.getOwner()))
        .Results[Output.getResultNumber()];
  }
  void addChange(const Change &New);
  void addTie(const Place &Tied);
  void addChangesOfOtherItems();
  void checkTies();
  void checkCall(kernel::CallOp Call);
  bool harms(const Change &Cause, mlir::Value Pointer, const Place &Held) const;
  void checkLifetime(mlir::Value Pointer);
  void reportStale(mlir::OpOperand &Stale, const Change &Cause);
  void checkMove(mlir::Operation *Move);
  void checkReturnedBytes(kernel::ReturnOp Return);
  void checkReturnedStorage(kernel::ReturnOp Return);
  void returnBytesInPlace();
  void makeCopies();

  kernel::FuncOp Function;
  const StorageUse &Use;
  SummaryLookup GetSummary;
  Reporter &Errors;
  PlaceAnalysis Places;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<Change, 1>> Changes;
  /// The roots of all changes, and of those that can harm a plain reference.
  llvm::DenseSet<mlir::Value> Changed, Overwritten;
  llvm::DenseSet<mlir::Value> TiedRoots;
  /// Views to copy where they are defined, and where they are used.
  llvm::SetVector<mlir::Value> CopiedViews;
  llvm::SetVector<mlir::OpOperand *> CopiedUses;
  /// The results that some path returns as a new value.
  llvm::SmallDenseSet<unsigned> NewResults;
  Summary Result;
};

/// The operand that holds the bytes behind `Operand`, or null if it is no
/// bytes.
mlir::OpOperand *findBytesOperand(mlir::OpOperand &Operand);

/// Tells an export's callers, who are outside, what its summary would.
void markChanges(kernel::FuncOp Export, const Summary &Known);

/// Turns each result that is an existing array or struct into its address.
void returnAddresses(kernel::FuncOp Function, const Summary &Known,
                     llvm::ArrayRef<kernel::CallOp> Calls);

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_FUNCTIONCHECKER_H

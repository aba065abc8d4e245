//===- Conditions.h - Spells what checks require ----------------*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_CONDITIONS_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_CONDITIONS_H

#include "Dialect/Kernel/IR/KernelOps.h"
#include "mlir/IR/Dominance.h"

#include <set>

namespace sbf::kernel {

/// A value, as an expression in an instruction's parameters.
struct Term {
  enum Category : uint8_t {
    Atom,
    /// Needs brackets inside arithmetic; a `Logical` inside `and` and `or` too.
    Compound,
    Logical,
    /// An address `Offset` bytes into an account's record.
    Record,
    /// An address in the table of remaining accounts.
    Table,
    /// What a stored optional holds.
    Payload,
  };

  std::string Text = "...";
  /// The positions of the accounts that it depends on.
  std::set<unsigned> Accounts = {};
  Category Is = Atom;
  int64_t Offset = 0;
};

/// Something that has to hold for a function to return.
struct Requirement {
  mlir::Operation *Op;
  Term Condition;
  llvm::SetVector<ErrorAttr> Errors;
};

/// One function, as one call of it sees it.
class Conditions {
public:
  Conditions(FuncOp Function, llvm::ArrayRef<Term> Arguments);

  Term spell(mlir::Value V) const { return Known.lookup(V); }
  /// What `Op` requires, if it is a check or a branch to certain failure.
  std::optional<Requirement> getRequirement(mlir::Operation *Op);
  /// Whether nothing that starts at this block returns.
  bool fails(mlir::Block *B) const { return Failing.contains(B); }
  /// Whether every run that returns passes through this block.
  bool isAlwaysRun(mlir::Block *B) const;
  /// What holds whenever it runs, outermost first. It may need more than this.
  llvm::SmallVector<std::string> getContext(mlir::Block *B);

private:
  /// A truth value, and what it is on some path.
  using Fact = std::pair<mlir::Value, bool>;

  std::optional<Fact> getEntryFact(mlir::Block *B) const;
  bool endsLoop(mlir::Block *Exit) const;
  void spellValues(FuncOp Function);
  Term spellOp(mlir::Operation *Op);
  Term spellMemory(mlir::Operation *Op);
  Term spellVariable(mlir::BlockArgument Variable);
  Term spellTruth(Fact Wanted);
  Term spellNewTruth(Fact Wanted);
  Term spellComparison(mlir::Operation *Op, Predicate Relation, bool Holds);
  std::optional<Term> spellShortCircuit(mlir::BlockArgument Result, bool Holds);
  Term spellAll(llvm::ArrayRef<Fact> Facts, bool Holds);
  Term spellCall(llvm::StringRef Name, mlir::ValueRange Operands);

  mlir::DominanceInfo Dominance;
  llvm::DenseSet<mlir::Block *> Failing;
  /// The last block that dominates every return.
  mlir::Block *LastCommon = nullptr;
  llvm::DenseMap<mlir::Value, Term> Known;
  /// By what each value is taken to be: false, then true.
  llvm::DenseMap<mlir::Value, Term> Truths[2];
};

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_CONDITIONS_H

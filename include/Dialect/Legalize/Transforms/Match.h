//===- Match.h - One rule, bound to one op ----------------------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_MATCH_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_MATCH_H

#include "Dialect/Legalize/Transforms/ControlFlow.h"
#include "Dialect/Legalize/Transforms/Facts.h"
#include "Dialect/Legalize/Transforms/RuleBook.h"

namespace sbf::legalize {

/// An op that has been replaced, kept so that patterns still match through it.
struct Origin {
  mlir::Operation *Op = nullptr;
  bool HadOneUse = false;
};

/// What patterns and guards may know of the function around an op.
struct Surroundings {
  FactTable Known;
  llvm::DenseMap<mlir::Value, Origin> Origins;
};

/// What a rule's types and values stand for. After an error, which is reported
/// in the rule file, the book has failed and the answers mean nothing.
class Match {
public:
  /// For the conditions of declarations, which belong to no rule.
  Match(RuleBook &Book, mlir::Operation *Subject, mlir::Type SubjectType)
      : Book(Book), Subject(Subject), SubjectType(SubjectType) {}
  Match(RuleBook &Book, const Rule &R, mlir::Operation *Subject,
        const Surroundings &Around)
      : Book(Book), Applied(&R), Around(&Around), Subject(Subject) {}

  /// Matches the pattern and tests the guards.
  bool run();

  /// The type that `Example` stands for.
  mlir::Type resolve(mlir::Type Example, mlir::Operation *Where);
  mlir::Value lookup(mlir::Value V) const { return Values.lookup(V); }
  void bind(mlir::Value V, mlir::Value To) { Values[V] = To; }
  void bind(mlir::Type Example, mlir::Type To) { Types[Example] = To; }
  void bind(LetOp Let);

  /// The value of an expression of `Where`, as a signed number.
  APInt evaluate(mlir::Operation *Where, mlir::ArrayAttr Expression,
                 mlir::ValueRange Inputs = {});

  /// Reports an error in the rule, with a note at the op being replaced.
  void fail(mlir::Operation *Where, const llvm::Twine &Message);

  RuleBook &Book;
  const Rule *Applied = nullptr;
  const Surroundings *Around = nullptr;
  mlir::Operation *Subject;
  mlir::Type SubjectType;
  /// The other ops matched that nothing else uses.
  llvm::SmallVector<mlir::Operation *, 2> Absorbed;

private:
  bool unify(mlir::Type Example, mlir::Type Actual);
  bool matchValue(mlir::Value Pattern, mlir::Value Actual, bool IsOwned);
  bool matchOp(mlir::Operation *Pattern, mlir::Operation *Actual, bool IsOwned);
  bool matchDefinition();
  bool passesGuards();

  llvm::SmallDenseMap<mlir::Type, mlir::Type, 8> Types;
  llvm::SmallDenseMap<mlir::Value, mlir::Value, 16> Values;
  /// One bit for each commutative op met: whether to swap its operands.
  unsigned Swaps = 0, CommutativeOps = 0;
};

/// Reports unknown functions and wrong numbers of arguments.
mlir::LogicalResult checkExpression(mlir::Operation *Where,
                                    mlir::ArrayAttr Expression);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_MATCH_H

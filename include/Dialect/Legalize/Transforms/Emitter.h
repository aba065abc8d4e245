//===- Emitter.h - Rebuilds a function one op at a time ---------*- C++ -*-===//
//
// Every op, whether from the input or from a rule, passes through `emit`, which
// folds it, keeps it, or replaces it. Operands are always final by then, so one
// sweep in dominance order is enough and no op is visited twice.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_EMITTER_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_EMITTER_H

#include "Dialect/Legalize/Transforms/Match.h"
#include "mlir/IR/Builders.h"

namespace sbf::legalize {

using Values = llvm::SmallVector<mlir::Value, 2>;

enum class Stage {
  /// Only early rules run, and every type may stay.
  Early,
  /// Everything illegal is replaced.
  Final,
  /// Everything is legal, and only cheaper legal code may replace it.
  CleanUp,
  /// As the final stage, but every type may stay, so that `sbf rules check` can
  /// look at the work of one rule.
  Step,
};

class Emitter;

struct EmitterOptions {
  Stage At;
  bool UseRewrites = true;
  /// Told of each rule and rewrite that fires, and of the op it replaces.
  std::function<void(const Rule &, mlir::Operation *)> OnFire;
  /// Is offered each op that no fold removes, and may deal with it in place of
  /// the rules.
  std::function<std::optional<Values>(Emitter &, mlir::Operation *)> Intercept =
      nullptr;
  /// The module's symbols, if loads of constant data are to be folded.
  const mlir::SymbolTable *Globals = nullptr;
};

class Emitter {
public:
  Emitter(RuleBook &Book, mlir::LLVM::LLVMFuncOp Function,
          const EmitterOptions &Options);
  ~Emitter();

  /// Sweeps the function, which must have no unreachable block. Leaves dead
  /// code behind.
  mlir::LogicalResult run();
  bool hasFired() const { return Fired; }

  /// Takes an op that is in no block, and returns what stands for its results.
  Values emit(mlir::Operation *Op);
  /// Replaces the op that `Found` has matched.
  Values fire(Match &Found);
  llvm::ArrayRef<const Rule *> getActiveRules() const { return Active; }

  template <typename OpType, typename... Arguments>
  OpType make(Arguments &&...Args) {
    return OpType::create(Build, Loc, std::forward<Arguments>(Args)...);
  }
  template <typename OpType, typename... Arguments>
  mlir::Value create(Arguments &&...Args) {
    return emit(make<OpType>(std::forward<Arguments>(Args)...)).front();
  }
  /// Makes an op like `Model`, without its poison flags.
  mlir::Operation *makeLike(mlir::Operation *Model, mlir::ValueRange Operands,
                            mlir::TypeRange Results);
  mlir::Value constant(const APInt &Number);
  mlir::Value constant(mlir::Type T, uint64_t Number);

  /// Puts `Op` at the end of the current block as it is.
  void append(mlir::Operation *Op);
  /// Destroys an op that is in no block, once the sweep is over.
  void discard(mlir::Operation *Op);
  mlir::Block *createBlock();

  /// The stack slots of a replacement are free again when it ends.
  mlir::Value takeSlot(mlir::LLVM::AllocaOp Slot);
  void releaseSlot(mlir::Value Slot);

  /// Whether values of type `T` exist only as joins.
  bool isCarried(mlir::Type T) {
    return Options.At != Stage::Early && Options.At != Stage::Step &&
           !Book.isLegal(T);
  }
  /// Whether a fold may build `Op` in place of `Replaced`.
  bool mayBuild(mlir::Operation *Op, mlir::Operation *Replaced) {
    return Book.isLegal(Op) || !Book.isLegal(Replaced);
  }
  Facts getFacts(mlir::Value V) const { return Around.Known.get(V); }
  /// Stand-ins for the results of `Op`, after an error.
  Values giveUp(mlir::Operation *Op);

  RuleBook &Book;
  mlir::LLVM::LLVMFuncOp Function;
  const EmitterOptions &Options;
  Surroundings Around;
  /// It has no insertion point.
  mlir::OpBuilder Build;
  mlir::Location Loc;
  mlir::Block *Current = nullptr;

private:
  struct Scopes;

  void visit(mlir::Block *Source);
  void visit(mlir::Operation *Op, bool IsInEntry);
  void assume(mlir::Value Condition, bool Holds, unsigned Budget);
  void inferArguments(mlir::Block *Source);
  void hoist(mlir::Operation *Op);
  Values keep(mlir::Operation *Op);
  Values lower(mlir::Operation *Op);
  std::optional<Values> tryRules(mlir::Operation *Op, bool OnlyAlways);
  std::optional<Values> tryRewrites(mlir::Operation *Op);
  void emitTerminator(mlir::Operation *Op);

  llvm::DenseMap<APInt, mlir::Value> Constants;
  mlir::Operation *LastHoisted = nullptr;
  llvm::DenseSet<mlir::Operation *> FinishedTerminators;
  std::unique_ptr<Scopes> Scoped;
  std::vector<mlir::Operation *> Discarded;
  llvm::SmallVector<mlir::LLVM::AllocaOp> FreeSlots;
  /// The rules being applied, outermost first.
  llvm::SmallVector<const Rule *> Active;
  /// Rules applied for the current op of the input.
  unsigned Steps = 0;
  bool Fired = false;
};

/// Emits every op of `Function` anew, and says whether any rule fired.
mlir::FailureOr<bool> sweep(RuleBook &Book, mlir::LLVM::LLVMFuncOp Function,
                            const EmitterOptions &Options);

/// A simpler value for the one result of `Op`, or null. May change `Op` into a
/// canonical form of itself.
mlir::Value simplify(Emitter &E, mlir::Operation *Op);

/// Builds the replacement of a rule that has matched.
Values expand(Emitter &E, Match &Found);

/// What the replacement of a rewrite would cost. Null if it would be illegal.
std::optional<uint64_t> priceReplacement(Emitter &E, Match &Found);

/// Splits the arguments of the function and of its blocks into legal pieces.
void splitSignatures(Emitter &E);

/// Replaces an illegal op that only moves values about, and whose operands no
/// pattern can list: a call, a constant, a shuffle. Null for any other op.
std::optional<Values> lowerStructure(Emitter &E, mlir::Operation *Op);

/// Emits a terminator whose operands may have illegal types.
void lowerTerminator(Emitter &E, mlir::Operation *Op);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_EMITTER_H

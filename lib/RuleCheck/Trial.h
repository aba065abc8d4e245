//===- Trial.h - Hands a probe to the rule engine ---------------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_TRIAL_H
#define SBF_LIB_RULECHECK_TRIAL_H

#include "Dialect/Legalize/Transforms/Emitter.h"
#include "Probe.h"

namespace sbf::check {

/// How a rule stands to the op of a probe.
struct Standing {
  bool Matches = false;
  /// Why the engine would not use the rule there, though it matches.
  std::string Obstacle;
  /// A rule of the same rank that matches too.
  const Rule *Rival = nullptr;
};

/// Each of these sweeps the probe, and so can be used on it only once. Errors
/// are held back until `report`, and leave the book fit for the next probe.
class Trial {
public:
  Trial(RuleBook &Book, Probe &Subject) : Book(Book), Subject(Subject) {}

  Standing match(const Rule &R);
  /// Replaces each `legalize.use` by its definition, and applies no rule.
  void expandDefinitions();
  /// Applies `R` to the root, and no other rule.
  void applyOnly(const Rule &R);
  /// Runs the final stage, with `First` for the root unless it is null. Says
  /// whether all went well and `First` fired.
  bool legalize(const Rule *First);

  /// Whether a rule is at fault. A `legalize.refuse` is not a fault.
  bool hasFailed() const { return !Errors.empty() && !Refused; }
  bool wasRefused() const { return Refused; }
  /// Errors with no place of their own are put at `Fallback`.
  void report(mlir::Location Fallback) const;

private:
  struct Message {
    mlir::Location Loc;
    std::string Text;
  };
  bool sweep(const legalize::EmitterOptions &Options);
  void describeCycle(llvm::ArrayRef<const Rule *> Active);

  RuleBook &Book;
  Probe &Subject;
  /// The first error, and then its notes.
  std::vector<Message> Errors;
  bool Refused = false;
};

/// Adds the probe's function to `Module` under `Name`, and declares its callee.
void moveInto(mlir::ModuleOp Module, Probe &Subject, const llvm::Twine &Name);

/// Whether LLVM would accept the probe, which asks more than MLIR does.
bool isValid(RuleBook &Book, const Samples &Known, const Recipe &From);

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_TRIAL_H

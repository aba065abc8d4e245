//===- RuleCheck.h - The compiler's half of `sbf rules check` ---*- C++ -*-===//
//
// Finds ops that a rule matches, and has the rule engine replace them.
// Overlaps, cycles and ops that stay illegal are reported here. Whether the two
// sides of an instance agree is left to the caller, which has the solver and
// the VM.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_RULECHECK_RULECHECK_H
#define SBF_RULECHECK_RULECHECK_H

#include "Driver/Session.h"
#include "llvm/Support/JSON.h"

#include <optional>

namespace sbf::check {

/// Whatever fails here has reported why to the session.
class RuleChecker {
public:
  /// Checks the rules of `File`, or the built-in ones if it is empty.
  static std::unique_ptr<RuleChecker> create(Session &Current,
                                             const std::string &File);
  ~RuleChecker();

  std::vector<std::string> getRuleNames() const;

  /// Reports the ops that a target neither accepts nor has rules for.
  mlir::LogicalResult findStuckOps();

  /// Describes about `Limit` instances of a rule for each target on which it
  /// differs, as python/sbf/rules/instances.py reads them. The two functions
  /// below refer to the instances of the last call.
  llvm::json::Value examine(llvm::StringRef Rule, unsigned Limit);

  /// The program that runs one target's replacements. It takes the number of
  /// an instance as its data, and works on the records in its one account.
  std::optional<std::string> buildProgram(unsigned Number);

  /// Runs the matched side on each record, whose first byte becomes a `Status`.
  mlir::LogicalResult runOnHost(unsigned Instance,
                                llvm::MutableArrayRef<char> Records);

private:
  class State;
  explicit RuleChecker(std::unique_ptr<State> Own);
  std::unique_ptr<State> Own;
};

enum class Status : char { Defined, Undefined, Trapped };

} // namespace sbf::check

#endif // SBF_RULECHECK_RULECHECK_H

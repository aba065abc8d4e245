//===- Targets.h - The targets on which rules are checked -------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_TARGETS_H
#define SBF_LIB_RULECHECK_TARGETS_H

#include "Probe.h"

namespace sbf::check {

struct Target {
  const Rule *findRule(llvm::StringRef Name) const;
  /// Equal for two targets with the same answer to each of these features.
  std::string describeFeatures(llvm::ArrayRef<llvm::StringRef> Features) const;

  /// With every set read.
  std::unique_ptr<RuleBook> Book;
  std::vector<std::string> Files;
  /// The SBPF version, or empty for another kind of machine.
  std::string Arch;
  /// Whether an earlier target does the same to every op.
  bool IsRepeat = false;
  /// Whether a file that is being checked can leave ops without rules.
  bool MayBeStuck = true;
};

/// The targets that `File` defines, or else the built-in ones with its rules
/// added. Newest first. Empty after reporting an error.
std::vector<Target> loadTargets(mlir::MLIRContext &Context,
                                const std::string &File);

/// Reports each sample that `On` cannot make legal at one of many types.
mlir::LogicalResult findStuckOps(const Target &On, const Samples &Known);

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_TARGETS_H

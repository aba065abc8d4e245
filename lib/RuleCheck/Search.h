//===- Search.h - Finds ops that a rule matches -----------------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_SEARCH_H
#define SBF_LIB_RULECHECK_SEARCH_H

#include "Probe.h"

namespace sbf::check {

/// Draws probes until enough match. It must outlive the recipes that it gives.
class Search {
public:
  Search(RuleBook &Book, const Samples &Known, const Rule &R);

  /// Up to `Limit` matches, or one for each variant if that is more, as unlike
  /// each other as can be. Reports a guard that fails, and any overlap.
  std::vector<Recipe> run(unsigned Limit);

  /// Why the engine would use the rule on none of the matches, if that is so.
  llvm::StringRef getObstacle() const { return Obstacle; }
  bool hasFailed() const { return Failed; }

private:
  struct Candidate {
    Recipe From;
    /// What sets it apart, each with what it is worth to have covered.
    llvm::SmallVector<std::pair<size_t, unsigned>> Traits;
    unsigned FreeInputs = 0;
  };
  Candidate describe(const Recipe &From, const Probe &Subject) const;
  void tryProbe(const Recipe &From);
  void draw(unsigned Limit);
  void tryRivals();
  std::vector<Recipe> choose(std::vector<Candidate> &Pool, unsigned Limit);

  RuleBook &Book;
  const Samples &Known;
  const Rule &R;
  Mentions Hints;
  std::vector<Variant> Variants;
  /// Matches on which the engine would use the rule, and the others.
  std::vector<Candidate> Used, Unused;
  unsigned Matches = 0;
  llvm::DenseSet<size_t> Seen;
  llvm::DenseSet<const Rule *> Rivals;
  std::string Obstacle;
  bool Failed = false;
};

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_SEARCH_H

//===- Chooser.h - Draws the types and shapes of a probe --------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_CHOOSER_H
#define SBF_LIB_RULECHECK_CHOOSER_H

#include "Probe.h"

namespace sbf::check {

/// Favours the edges of words and of the numbers that rules mention, and often
/// repeats itself, as guards tend to relate one operand to another.
class Chooser {
public:
  Chooser(mlir::MLIRContext *Context, const Mentions &Hints, uint64_t Seed)
      : Build(Context), Hints(Hints), Seed(Seed), State(Seed) {}

  /// A type for which the generic `Example` may stand.
  mlir::Type drawType(mlir::Type Example);
  /// An integer or a float type, like `Example`, that suits a lane.
  mlir::Type drawLaneType(mlir::Type Example);
  unsigned drawLanes();
  Shape drawShape(unsigned Width);

  unsigned below(unsigned Bound);
  bool oneIn(unsigned Bound) { return !below(Bound); }

  /// Consecutive seeds start with this many different widths.
  static const unsigned UsualWidthCount;

private:
  template <typename T>
  T pick(llvm::ArrayRef<T> Options) {
    return Options[below(Options.size())];
  }
  unsigned drawWidth();
  APInt drawMention(unsigned Width);
  APInt drawNumber(unsigned Width);
  unsigned drawBitCount(unsigned Width);

  mlir::Builder Build;
  const Mentions &Hints;
  uint64_t Seed, State;
  llvm::SmallVector<mlir::Type> Scalars;
  unsigned Lanes = 0;
  std::optional<std::pair<unsigned, Shape>> LastShape;
};

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_CHOOSER_H

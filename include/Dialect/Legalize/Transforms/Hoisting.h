//===- Hoisting.h - Moves what rules built out of loops ---------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_HOISTING_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_HOISTING_H

#include "mlir/IR/Region.h"

namespace sbf::legalize {

class RuleBook;

/// Moves computations that are the same in every round to before their loop.
/// It builds nothing but jumps, so legal code stays legal.
void hoistInvariants(RuleBook &Book, mlir::Region &Body);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_HOISTING_H

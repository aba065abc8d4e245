//===- Coverage.h - The lines that a build counts ---------------*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_COVERAGE_H
#define SBF_LIB_DRIVER_COVERAGE_H

#include "Driver/Build.h"

namespace sbf {

/// Lists the `sbf.count` ops, before the optimiser drops the unreachable ones.
void appendCounters(mlir::ModuleOp Module, std::vector<Counter> &Counters);

} // namespace sbf

#endif // SBF_LIB_DRIVER_COVERAGE_H

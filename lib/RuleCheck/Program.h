//===- Program.h - Runs probes in the VM ------------------------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_PROGRAM_H
#define SBF_LIB_RULECHECK_PROGRAM_H

#include "mlir/IR/BuiltinOps.h"

namespace sbf::check {

struct Callable {
  /// What the instruction data holds, as a word, to choose it.
  unsigned Number;
  std::string Name;
  unsigned RecordSize;
};

/// Adds an entry point that calls one probe on each record of its one account.
void addEntrypoint(mlir::ModuleOp Module, llvm::ArrayRef<Callable> Probes);

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_PROGRAM_H

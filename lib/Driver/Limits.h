//===- Limits.h - The largest values that a module may have -----*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_LIMITS_H
#define SBF_LIB_DRIVER_LIMITS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace sbf {

/// Refuses a value or a constant that a few lines of IR can describe, but that
/// would take the passes minutes or gigabytes. An error that has a line is
/// reported through the module's context.
llvm::Error checkLimits(const llvm::Module &Module);

} // namespace sbf

#endif // SBF_LIB_DRIVER_LIMITS_H

//===- Guard.h - Survives what a job does to its thread ---------*- C++ -*-===//

#ifndef SBF_SUPPORT_GUARD_H
#define SBF_SUPPORT_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace sbf {

/// Runs `Job` on a large stack. If it crashes, or runs out of stack or memory,
/// it is abandoned with all that it holds, and the error says why. Within
/// another job this only calls it.
llvm::Error runGuarded(llvm::function_ref<void()> Job);

} // namespace sbf

#endif // SBF_SUPPORT_GUARD_H

//===- PlainIR.h - Probes as LLVM IR that owes nothing to SBF ---*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_PLAINIR_H
#define SBF_LIB_RULECHECK_PLAINIR_H

#include "llvm/Support/JSON.h"

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace sbf::check {

/// Spells out in ordinary instructions what only the platform gives a meaning:
/// its intrinsics, variable arguments, and atomics on its one thread.
void spellOutPlatform(llvm::Function &Code);

/// The offset in the record of the field that `Address` points to, if any.
std::optional<uint64_t> getFieldOffset(const llvm::Value *Address);

/// `Probe` as python/sbf/rules/semantics.py reads it, with its helpers inlined,
/// or a string that says why it is beyond the prover.
llvm::json::Value listInstructions(llvm::Function &Probe);

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_PLAINIR_H

//===- Passes.h - The passes that apply rules -------------------*- C++ -*-===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_PASSES_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sbf::legalize {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Legalize/Transforms/Passes.h.inc"

/// The early stage, which runs the passes that `AddOptimizer` adds only if a
/// rule fired.
std::unique_ptr<mlir::Pass>
createEarlyPass(ApplyPassOptions Options,
                std::function<void(mlir::OpPassManager &)> AddOptimizer);

/// Adds `--rules FILE` to the command line.
void registerRulesOption();

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_PASSES_H

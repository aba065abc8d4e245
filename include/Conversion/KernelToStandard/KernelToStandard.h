//===- KernelToStandard.h - Out of the kernel dialect -----------*- C++ -*-===//

#ifndef SBF_CONVERSION_KERNELTOSTANDARD_KERNELTOSTANDARD_H
#define SBF_CONVERSION_KERNELTOSTANDARD_KERNELTOSTANDARD_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sbf {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/KernelToStandard/Passes.h.inc"

/// Every pass that a kernel needs, at any level of optimisation.
void buildKernelLoweringPipeline(
    mlir::OpPassManager &Passes,
    const KernelToStandardPassOptions &Options = {});

} // namespace sbf

#endif // SBF_CONVERSION_KERNELTOSTANDARD_KERNELTOSTANDARD_H

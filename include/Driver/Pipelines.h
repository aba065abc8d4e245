//===- Pipelines.h - The order of the passes --------------------*- C++ -*-===//

#ifndef SBF_DRIVER_PIPELINES_H
#define SBF_DRIVER_PIPELINES_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassOptions.h"

namespace sbf {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Driver/Passes.h.inc"

/// The module attribute that `sbf-mark-legalized` sets.
inline constexpr llvm::StringLiteral LegalizedAttrName = "sbf.legalized";

struct PipelineOptions : mlir::PassPipelineOptions<PipelineOptions> {
  Option<std::string> Arch{*this, "arch",
                           llvm::cl::desc("The SBPF version, host or wasm32"),
                           llvm::cl::init("v3")};
  Option<std::string> Triple{*this, "triple",
                             llvm::cl::desc("For host and wasm32")};
  ListOption<std::string> Features{
      *this, "features", llvm::cl::desc("What the rules may count on")};
  Option<std::string> Level{*this, "opt", llvm::cl::desc("0, 2 or s"),
                            llvm::cl::init("2")};
  Option<bool> LogErrors{*this, "log-errors",
                         llvm::cl::desc("Log where a kernel's error arose")};
  Option<bool> TraceRules{
      *this, "trace-rules",
      llvm::cl::desc("Make a remark wherever a rule fires")};
  ListOption<std::string> Rules{*this, "rules",
                                llvm::cl::desc("Further rule files")};
};

/// From the kernel dialect to arith, cf, func and sbf.
void buildKernelToSBF(mlir::OpPassManager &Passes,
                      const PipelineOptions &Options);

/// From there to the LLVM dialect and sbf.
void buildStandardToLLVM(mlir::OpPassManager &Passes,
                         const PipelineOptions &Options);

/// From the optimised LLVM dialect to what the back end takes.
void buildLegalize(mlir::OpPassManager &Passes, const PipelineOptions &Options);

/// Only the check that ends `buildLegalize`.
void buildVerifyLegal(mlir::OpPassManager &Passes,
                      const PipelineOptions &Options);

/// Names each of the above, and all of them in a row as `kernel-to-legalized`.
void registerPipelines();

} // namespace sbf

#endif // SBF_DRIVER_PIPELINES_H

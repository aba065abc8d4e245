//===- Passes.cpp - Passes that tie the stages together -------------------===//

#include "Dialect/SBF/IR/SBFOps.h"
#include "Driver/Pipelines.h"
#include "LLVMBridge/LLVMBridge.h"
#include "Optimizer/Optimizer.h"
#include "Toolchain.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "llvm/IR/Module.h"

namespace sbf {
#define GEN_PASS_DEF_OPTIMIZEPASS
#define GEN_PASS_DEF_NORMALIZEUSEORDERPASS
#define GEN_PASS_DEF_MARKLEGALIZEDPASS
#include "Driver/Passes.h.inc"
} // namespace sbf

using namespace mlir;
using namespace sbf;

namespace {

struct OptimizePass : sbf::impl::OptimizePassBase<OptimizePass> {
  using OptimizePassBase::OptimizePassBase;

  void runOnOperation() override {
    ModuleOp Module = getOperation();
    std::unique_ptr<Toolchain> Tools =
        Toolchain::create(getContext(), Arch, Level, Triple);
    std::unique_ptr<llvm::Module> Exported =
        Tools ? Tools->lower(Module) : nullptr;
    OwningOpRef<ModuleOp> Optimized =
        Exported ? Tools->optimize(std::move(Exported), WholeProgram) : nullptr;
    if (!Optimized)
      return signalPassFailure();
    Module.getBodyRegion().takeBody(Optimized->getBodyRegion());
    Module->setAttrs((*Optimized)->getAttrDictionary());
  }
};

struct NormalizeUseOrderPass
    : sbf::impl::NormalizeUseOrderPassBase<NormalizeUseOrderPass> {
  void runOnOperation() override { normalizeUseOrder(getOperation()); }
};

struct MarkLegalizedPass : sbf::impl::MarkLegalizedPassBase<MarkLegalizedPass> {
  using MarkLegalizedPassBase::MarkLegalizedPassBase;

  void runOnOperation() override {
    getOperation()->setAttr(LegalizedAttrName,
                            StringAttr::get(&getContext(), Arch));
  }
};

} // namespace

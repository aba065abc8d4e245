//===- Meter.cpp - An out-of-tree plugin ----------------------------------===//
//
// Adds MLIR's `scf` dialect with its lowering, which sbf does not have, and a
// pass of its own that logs the compute units left in each turn of a loop.
//
//===----------------------------------------------------------------------===//

#include "Dialect/SBF/IR/SBFOps.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

namespace {

struct MeterLoops : PassWrapper<MeterLoops, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MeterLoops)

  StringRef getArgument() const override { return "meter-loops"; }

  void getDependentDialects(DialectRegistry &Registry) const override {
    Registry.insert<sbf::SBFDialect>();
  }

  void runOnOperation() override {
    getOperation().walk([](scf::ForOp Loop) {
      OpBuilder Builder = OpBuilder::atBlockBegin(Loop.getBody());
      sbf::LogComputeUnitsOp::create(Builder, Loop.getLoc());
    });
  }
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Meter", "1", [] {
            PassRegistration<MeterLoops>();
            registerPass([] { return createSCFToControlFlowPass(); });
          }};
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Meter", "1", [](DialectRegistry *Registry) {
            Registry->insert<scf::SCFDialect>();
          }};
}

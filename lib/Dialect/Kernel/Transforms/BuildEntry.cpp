//===- BuildEntry.cpp - Makes a program around one kernel -----------------===//

#include "Borsh.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_BUILDENTRYPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf::kernel;

LogicalResult sbf::kernel::buildEntry(ModuleOp Module, StringRef Name) {
  auto Kernel = Module.lookupSymbol<FuncOp>(Name);
  if (!Kernel)
    return emitError(Module.getLoc())
           << "there is no kernel named '" << Name << "'";
  if (failed(checkEncodable(Kernel, Kernel.getArgumentTypes())))
    return failure();
  KernelBuilder B(Kernel.getLoc(), Module.getContext());
  FailureOr<FuncOp> Entry = addEntrypoint(B, Module);
  if (failed(Entry))
    return failure();
  (*Entry)->setAttr(WrappedKernelAttr, FlatSymbolRefAttr::get(Kernel));

  Value Data = Entry->getArgument(1);
  BorshReader Reader(
      B, Data, getDataLength(B, Data),
      ErrorAttr::get(B.getContext(), BuiltinError::InvalidInstructionData));
  auto Call =
      CallOp::create(B, Kernel.getResultTypes(), Kernel.getName(),
                     Reader.read(Kernel.getArgumentTypes(), /*IsAll=*/true));
  setReturnData(B, Call.getResults());
  ReturnOp::create(B, ValueRange());
  return success();
}

namespace {
struct BuildEntry : sbf::kernel::impl::BuildEntryPassBase<BuildEntry> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(buildEntry(getOperation(), Kernel)))
      signalPassFailure();
  }
};
} // namespace

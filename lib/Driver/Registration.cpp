//===- Registration.cpp - Every dialect, pass and pipeline ----------------===//

#include "Driver/Registration.h"

#include "Conversion/KernelToStandard/KernelToStandard.h"
#include "Conversion/LLVMToSBF/LLVMToSBF.h"
#include "Conversion/SBFToLLVM/SBFToLLVM.h"
#include "Dialect/Kernel/IR/KernelTypes.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Legalize/IR/LegalizeOps.h"
#include "Dialect/Legalize/Transforms/Passes.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "Driver/Pipelines.h"
#include "Driver/Plugins.h"
#include "Foreign/Foreign.h"
#include "LLVMBridge/LLVMBridge.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/Passes.h"

#include <mutex>

using namespace mlir;

void sbf::registerDialects(DialectRegistry &Registry) {
  Registry.insert<arith::ArithDialect, cf::ControlFlowDialect, DLTIDialect,
                  func::FuncDialect, LLVM::LLVMDialect, ub::UBDialect>();
  Registry.insert<SBFDialect>();
  Registry.insert<kernel::KernelDialect>();
  Registry.insert<legalize::LegalizeDialect>();
  registerMemoryAccessModels(Registry);
  registerLLVMBridge(Registry);
  registerPluginDialects(Registry);
}

void sbf::registerPasses() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    registerCanonicalizerPass();
    registerCSEPass();
    registerMem2RegPass();
    kernel::registerKernelPasses();
    registerKernelToStandardPasses();
    registerStripDebugInfoPass();
    registerSymbolDCEPass();
    registerSBFToLLVMPasses();
    registerLLVMToSBFPasses();
    legalize::registerLegalizePasses();
    foreign::registerForeignPasses();
    registerDriverPasses();
    registerPipelines();
  });
}

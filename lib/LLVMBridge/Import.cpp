//===- Import.cpp - LLVM IR to the LLVM dialect and sbf ops ---------------===//

#include "mlir/Target/LLVMIR/Import.h"
#include "Conversion/LLVMToSBF/LLVMToSBF.h"
#include "LLVMBridge/LLVMBridge.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/IR/Module.h"

using namespace mlir;

void sbf::registerLLVMBridge(DialectRegistry &Registry) {
  Registry.insert<DLTIDialect>();
  registerBuiltinDialectTranslation(Registry);
  registerLLVMDialectTranslation(Registry);
  registerLLVMDialectImport(Registry);
}

OwningOpRef<ModuleOp> sbf::importFromLLVM(std::unique_ptr<llvm::Module> Module,
                                          MLIRContext &Context) {
  Context.loadDialect<DLTIDialect, LLVM::LLVMDialect>();
  auto Layout = StringAttr::get(&Context, Module->getDataLayoutStr());
  // Named structs would be shared by name with earlier imports in this context.
  OwningOpRef<ModuleOp> Imported = translateLLVMIRToModule(
      std::move(Module), &Context, /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/true, /*loadAllDialects=*/false,
      /*preferUnregisteredIntrinsics=*/false, /*importStructsAsLiterals=*/true);
  if (!Imported)
    return nullptr;
  (*Imported)->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(), Layout);
  raiseSBFOps(*Imported);
  return Imported;
}

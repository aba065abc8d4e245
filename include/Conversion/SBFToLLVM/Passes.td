//===- Passes.td - sbf ops to calls ------------------------*- tablegen -*-===//

#ifndef SBF_CONVERSION_SBFTOLLVM_PASSES_TD
#define SBF_CONVERSION_SBFTOLLVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertSBFToLLVM : Pass<"convert-sbf-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower sbf ops to the form in which they cross LLVM";
  let description = [{
    A syscall becomes a call to a declaration of its name, an intrinsic a call
    to one of its op name (`sbf.umulh`), and raw memory ops become loads and
    stores of alignment 1.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // SBF_CONVERSION_SBFTOLLVM_PASSES_TD

//===- Passes.td - Calls to sbf ops ------------------------*- tablegen -*-===//

#ifndef SBF_CONVERSION_LLVMTOSBF_PASSES_TD
#define SBF_CONVERSION_LLVMTOSBF_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertLLVMToSBF : Pass<"convert-llvm-to-sbf", "::mlir::ModuleOp"> {
  let summary = "Raise calls of syscalls and intrinsics to sbf ops";
  let description = [{
    Undoes `convert-sbf-to-llvm` for calls. A function that has a body, or
    another signature than the syscall's, stays an ordinary function.
  }];
  let dependentDialects = ["::sbf::SBFDialect"];
}

#endif // SBF_CONVERSION_LLVMTOSBF_PASSES_TD

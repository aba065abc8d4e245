//===- Passes.td - Calls of other languages ----------------*- tablegen -*-===//

#ifndef SBF_FOREIGN_PASSES_TD
#define SBF_FOREIGN_PASSES_TD

include "mlir/Pass/PassBase.td"

def CallCPass : Pass<"sbf-call-c", "::mlir::ModuleOp"> {
  let summary = "Call each `@extern` function as the target's C compiler would";
  let description = [{
    The front end declares such a function in one way for all targets. This
    gives that declaration a body, which puts each argument into the registers
    or the memory where C expects it, and calls the real symbol.
  }];
  let options = [Option<"Triple", "triple", "std::string", [{""}],
                        "The target, or nothing for SBF">];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // SBF_FOREIGN_PASSES_TD

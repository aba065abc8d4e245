//===- Passes.td - Out of the kernel dialect ---------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def KernelToStandardPass
    : Pass<"convert-kernel-to-standard", "::mlir::ModuleOp"> {
  let summary = "Lower kernels to arith, cf, func, sbf and llvm ops";
  let description = [{
    Gives each number the fewest 64-bit words that its range and its uses allow,
    and drops the checks that cannot fail. A function's first result is its
    error code, or 0; one marked `kernel.export` has no other, and is a function
    of C. Refuses recursion, and a variable that has no bound.
  }];
  let options = [
    Option<"PointerBits", "pointer-bits", "unsigned", "64",
           "The width of addresses and sizes on the target">,
    Option<"HeapInFrame", "heap-in-frame", "bool", "false",
           "Keep new bytes in the running export's frame, and call no malloc">,
    Option<"Speculate", "speculate", "bool", "false",
           "Try wide arithmetic in single words first, at a cost in size">,
    Option<"LogErrors", "log-errors", "bool", "false",
           "Log the source line of an error, and of each call that it leaves">,
    Option<"VariablesInMemory", "variables-in-memory", "bool", "false",
           "Compute what each kernel.assigned names, and store it for the debugger">];
  let dependentDialects = ["::mlir::func::FuncDialect", "::sbf::SBFDialect"];
}

//===- Passes.td - Passes that tie the stages together -----*- tablegen -*-===//

#ifndef SBF_DRIVER_PASSES_TD
#define SBF_DRIVER_PASSES_TD

include "mlir/Pass/PassBase.td"

def OptimizePass : Pass<"sbf-optimize", "::mlir::ModuleOp"> {
  let summary = "Run LLVM's optimiser under the SBF cost model";
  let description = [{
    Exports the LLVM dialect and sbf ops, links in what they need of the C
    library, optimises, and imports the result. If the module defines
    `entrypoint` it is taken as the whole program. The optimiser rebuilds ops
    that rules have expanded, so this pass never follows the final rules.
  }];
  let options = [
    Option<"Arch", "arch", "std::string", [{"v3"}], "The SBPF version">,
    Option<"Level", "opt", "std::string", [{"2"}], "0, 2 or s">,
    Option<"WholeProgram", "whole-program", "bool", "true",
           "Whether only entrypoint is used from outside">,
    Option<"Triple", "triple", "std::string", [{""}], "A target other than SBF">,
  ];
  let dependentDialects = ["::mlir::DLTIDialect", "::mlir::LLVM::LLVMDialect",
                           "::sbf::SBFDialect"];
}

def CountLinesPass : Pass<"sbf-count-lines", "::mlir::ModuleOp"> {
  let summary = "Put a counter where control enters each source line";
  let description = [{
    Adds `sbf.count` ops to the LLVM dialect, by its locations. It runs before
    the optimiser, so the counts are the same at every level.
  }];
  let dependentDialects = ["::sbf::SBFDialect"];
}

def NormalizeUseOrderPass : Pass<"sbf-normalize-use-order", "::mlir::ModuleOp"> {
  let summary = "Order the lists of uses by the IR alone";
  let description = [{
    Passes may visit uses in the order of their lists, which printing does not
    keep. After this pass, built and parsed IR compile to the same bytes.
  }];
}

def MarkLegalizedPass : Pass<"sbf-mark-legalized", "::mlir::ModuleOp"> {
  let summary = "Record that the module is ready for the back end";
  let description = [{
    Sets `sbf.legalized` to the version. `sbf build` hands a module with this
    mark to the back end as it is, once it has verified that it is legal.
  }];
  let options = [Option<"Arch", "arch", "std::string", [{"v3"}], "The SBPF version">];
}

#endif // SBF_DRIVER_PASSES_TD

//===- Passes.td - The passes of the kernel dialect --------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def BuildEntryPass : Pass<"kernel-build-entry", "::mlir::ModuleOp"> {
  let summary = "Make a program around one kernel";
  let description = [{
    Adds an `entrypoint` that reads the kernel's arguments in place from Borsh
    instruction data, calls it, and sets its Borsh result as return data. Data
    of the wrong length, or with a bad bool or enum, is InvalidInstructionData.
  }];
  let options = [Option<"Kernel", "kernel", "std::string", "\"\"",
                        "The name of the kernel">];
  let dependentDialects = ["::sbf::SBFDialect", "KernelDialect"];
}

def BuildGridsPass : Pass<"kernel-build-grids", "::mlir::ModuleOp"> {
  let summary = "Give each compute kernel a function for an item and for a group";
  let description = [{
    The kernel itself becomes the dispatcher. If it is an export, the function
    for a group is exported too, as `NAME_group`.
  }];
}

def BuildProgramPass : Pass<"kernel-build-program", "::mlir::ModuleOp"> {
  let summary = "Replace a `kernel.program` with its entrypoint";
  let description = [{
    Each instruction gets a parser of its own, which reads just the accounts
    that it names, at constant offsets for as long as their sizes are known.
  }];
  let dependentDialects = ["::sbf::SBFDialect"];
}

def SimplifyPass : Pass<"kernel-simplify", "::sbf::kernel::FuncOp"> {
  let summary = "Give each number one name, and the cheapest op";
  let description = [{
    Drops unreachable blocks and block arguments with one value, folds
    constants, shares equal ops, and turns division by a power of two, and
    powers with a constant operand, into shifts, masks and products.
  }];
}

def ExpandPass : Pass<"kernel-expand", "::sbf::kernel::FuncOp"> {
  let summary = "Spell out every check, and break up compound ops";
  let description = [{
    Puts a `kernel.check` before each op for what it requires of its operands,
    so that range analysis can both learn from it and remove it. Rewrites
    `pow_mod`, `from_float`, `bytes.index`, `bytes.slice` and all that
    touches a vector as simpler ops.
  }];
}

def PrintRangesPass : Pass<"kernel-print-ranges", "::sbf::kernel::FuncOp"> {
  let summary = "Report the range and width of each named number as a remark";
}

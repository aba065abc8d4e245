//===- KernelControlOps.td - Functions and errors ----------*- tablegen -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELCONTROLOPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELCONTROLOPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_FuncOp : Kernel_Op<"func", [FunctionOpInterface, IsolatedFromAbove,
                                       AutomaticAllocationScope]> {
  let summary = "A function that may fail";
  let description = [{
    Parameters and results are scalars, `!kernel.bytes`, references, or the
    `i64` and `!llvm.ptr` of the unchecked layer; never `!kernel.int`. A
    reference *result* is returned by copy into fresh storage of the caller.
    Recursion is refused.

    `signature` is the author's view, with one input for each of
    `parameter_names` and at most one result. `function_type` follows from it
    by `flattenType`: a tuple becomes its elements, and an array, struct, fixed
    bytes or pubkey becomes a reference.

    An `entry` function is called by the platform. It returns one `i64`: its
    error's code, else its own `ui64` result if it has one, else 0. With
    `names_errors` it first logs an error as Anchor does.

    In an `expanded` function, a `kernel.check` before each op spells out what
    that op requires of its operands.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<TypeAttrOf<FunctionType>>:$signature,
                       OptionalAttr<StrArrayAttr>:$parameter_names,
                       UnitAttr:$entry, UnitAttr:$names_errors,
                       UnitAttr:$expanded,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region MinSizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [
    // Makes the entry block too. The function is public.
    OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::FunctionType":$signature,
                   CArg<"::llvm::ArrayRef<::llvm::StringRef>", "{}">:$names)>];
  let extraClassDeclaration = [{
    ::mlir::Region *getCallableRegion() { return &getBody(); }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() {
      return getFunctionType().getResults();
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Kernel_ReturnOp : Kernel_Op<"return", [Terminator, HasParent<"FuncOp">]> {
  let summary = "Leave the function with its results";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Kernel_CallOp : Kernel_Op<"call",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Call a kernel, and fail if it fails";
  let description = [{
    A reference result is fresh storage, as if from a `kernel.alloc` here. It
    is written only as the callee returns, so it may be an argument of the next
    run of the same op.
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    $callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
}

def Kernel_AssignedOp : Kernel_Op<"assigned"> {
  let summary = "Tell the debugger what a variable now holds";
  let description = [{
    The variable holds `value`, or `constant`, or else something that cannot be
    shown. `declared` is its scalar type, and `position` counts parameters from
    1. The op is no use of its value: nothing is computed for its sake.
  }];
  let arguments = (ins StrAttr:$name, Optional<AnyType>:$value,
                       OptionalAttr<APIntAttr>:$constant,
                       OptionalAttr<TypeAttr>:$declared,
                       DefaultValuedAttr<I32Attr, "0">:$position);
  let assemblyFormat = "$name ($value^ `:` type($value))? attr-dict";
}

def Kernel_CheckOp : Kernel_Op<"check"> {
  let summary = "Fail unless a condition holds";
  let arguments = (ins I1:$condition, Kernel_Error:$error);
  let assemblyFormat = "$condition `,` $error attr-dict";
}

def Kernel_FailOp : Kernel_Op<"fail", [Terminator, HasParent<"FuncOp">]> {
  let summary = "Fail with an error";
  let arguments = (ins Kernel_Error:$error);
  let assemblyFormat = "$error attr-dict";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELCONTROLOPS_TD

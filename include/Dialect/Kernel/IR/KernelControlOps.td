// KernelControlOps.td - Functions, errors and local variables.

#ifndef SBF_DIALECT_KERNEL_IR_KERNELCONTROLOPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELCONTROLOPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/MemorySlotInterfaces.td"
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
    error's code, else its own `ui64` result if it has one, else 0.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<TypeAttrOf<FunctionType>>:$signature,
                       OptionalAttr<StrArrayAttr>:$parameter_names,
                       UnitAttr:$entry,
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

def Kernel_VariableOp : Kernel_Op<"variable",
    [DeclareOpInterfaceMethods<PromotableAllocationOpInterface>]> {
  let summary = "A local variable, which `mem2reg` turns into SSA values";
  let description = [{
    Holds a value of any type, and is used only by `kernel.get` and
    `kernel.set`. It must be set on every path to a `kernel.get`. An annotated
    variable holds its declared type. One that holds `!kernel.int` must be
    bounded by range analysis, or the build fails here and names it.

    A `for` loop is a variable, a `kernel.cmp` and a `kernel.add`: the analysis
    finds the trip count.
  }];
  let arguments = (ins StrAttr:$name);
  let results = (outs Res<Kernel_Variable, "", [MemAlloc]>:$result);
  let assemblyFormat = "$name attr-dict `:` qualified(type($result))";
}

class Kernel_Holds<string value> : TypesMatchWith<
    "the variable holds the value's type", "variable", value,
    "::llvm::cast<::sbf::kernel::VariableType>($_self).getValueType()">;

def Kernel_GetOp : Kernel_Op<"get", [Kernel_Holds<"result">,
    DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let summary = "Read a local variable";
  let arguments = (ins Arg<Kernel_Variable, "", [MemRead]>:$variable);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$variable attr-dict `:` qualified(type($variable))";
}

def Kernel_SetOp : Kernel_Op<"set", [Kernel_Holds<"value">,
    DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let summary = "Assign a local variable";
  let arguments = (ins Arg<Kernel_Variable, "", [MemWrite]>:$variable,
                       AnyType:$value);
  let assemblyFormat =
      "$variable `,` $value attr-dict `:` qualified(type($variable))";
}

def Kernel_UnsetOp : Kernel_Op<"unset", [Pure]> {
  let summary = "The content of a variable before its first assignment";
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELCONTROLOPS_TD

//===- KernelVectorOps.td - Storage whose size changes -----*- tablegen -*-===//
//
// What follows a vector moves when its length does, so a reference to anything
// after it in the same `root` is stale from then on. A root has room for the
// largest value of its type: a `kernel.alloc`, or an account that is that long.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELVECTOROPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELVECTOROPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Kernel_VectorRef : Type<CPred<[{
    ::llvm::isa<::sbf::kernel::RefType>($_self) &&
    ::llvm::isa<::sbf::kernel::VectorType>(
        ::llvm::cast<::sbf::kernel::RefType>($_self).getPointee())}]>,
    "reference to a vector", "::sbf::kernel::RefType">;

def Kernel_LengthOp : Kernel_Op<"length"> {
  let summary = "The number of elements in a vector";
  let description = [{
    This and every op that steps over a vector fail with
    AccountDidNotDeserialize if its stored length is above its capacity.
  }];
  let arguments = (ins Kernel_VectorRef:$vector);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$vector attr-dict `:` qualified(type($vector))";
}

def Kernel_ContentsOp : Kernel_Op<"contents"> {
  let summary = "View the elements of a vector as bytes";
  let arguments = (ins Kernel_VectorRef:$vector);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = "$vector attr-dict `:` qualified(type($vector))";
}

def Kernel_TagOp : Kernel_Op<"tag"> {
  let summary = "The position of the variant that a union holds";
  let description = [{
    This and every op that steps over a union fail with AccountDidNotDeserialize
    if its stored tag names no variant.
  }];
  let arguments = (ins Kernel_Ref:$base);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$base attr-dict `:` qualified(type($base))";
  let hasVerifier = 1;
}

def Kernel_PayloadOp : Kernel_Op<"payload", [Pure, InferTypeOpAdaptor]> {
  let summary = "Where a union's variant, or an option's element 0, would be";
  let description = [{ The result may be used only if that is what it holds. }];
  let arguments = (ins Kernel_Ref:$base, I32Attr:$position);
  let results = (outs Kernel_Ref:$result);
  let assemblyFormat =
      "$base `[` $position `]` attr-dict `:` qualified(type($base))";
}

def Kernel_SpliceOp : Kernel_Op<"splice"> {
  let summary = "`vector[start:start + removed] = [zero] * added`";
  let description = [{
    Moves all that follows in `root`, which holds the vector or is the vector,
    and zeroes the bytes that it opens or vacates. Fails with IndexError unless
    the removed elements exist and `added` is not negative, and with
    CapacityError if the vector would be too long.
  }];
  let arguments = (ins Kernel_Ref:$root, Kernel_VectorRef:$vector,
                       Kernel_Int:$start, Kernel_Int:$removed,
                       Kernel_Int:$added);
  let assemblyFormat = [{
    $vector `in` $root `,` $start `,` $removed `,` $added attr-dict `:`
    qualified(type($vector)) `in` qualified(type($root))
  }];
}

def Kernel_AssignOp : Kernel_Op<"assign",
    [AllTypesMatch<["target", "source"]>]> {
  let summary = "Replace a part of `root` with a value of another size";
  let description = [{
    Moves what follows, and zeroes what it vacates. `source` is outside `root`.
  }];
  let arguments = (ins Kernel_Ref:$root, Kernel_Ref:$target,
                       Kernel_Ref:$source);
  let assemblyFormat = [{
    $target `in` $root `,` $source attr-dict `:` qualified(type($target)) `in`
    qualified(type($root))
  }];
}

def Kernel_ChooseOp : Kernel_Op<"choose"> {
  let summary = "Like `kernel.assign`, for a union and one of its variants";
  let arguments = (ins Kernel_Ref:$root, Kernel_Ref:$target,
                       Kernel_Ref:$source);
  let assemblyFormat = [{
    $target `in` $root `,` $source attr-dict `:` qualified(type($target)) `in`
    qualified(type($root)) `,` qualified(type($source))
  }];
  let extraClassDeclaration = "std::optional<unsigned> findTag();";
  let hasVerifier = 1;
}

def Kernel_ClearOp : Kernel_Op<"clear"> {
  let summary = "Initialise storage: zeros, so empty vectors and first variants";
  let arguments = (ins Kernel_Ref:$ref);
  let assemblyFormat = "$ref attr-dict `:` qualified(type($ref))";
}

def Kernel_ValidateOp : Kernel_Op<"validate"> {
  let summary = "Check that bytes from outside start with a valid value";
  let description = [{
    Fails with `error` if the bytes end early, or hold a bad bool or tag, a
    vector above its capacity or a string that is not UTF-8. Yields the value's
    size. It costs one comparison for a type that has none of these.
  }];
  let arguments = (ins Kernel_Bytes:$input, TypeAttr:$storage,
                       Kernel_Error:$error);
  let results = (outs Kernel_Int:$size);
  let assemblyFormat = "$input `as` $storage `,` $error attr-dict";
  let hasVerifier = 1;
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELVECTOROPS_TD

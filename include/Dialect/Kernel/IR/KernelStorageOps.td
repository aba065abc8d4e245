//===- KernelStorageOps.td - Arrays, structs, addresses ----*- tablegen -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELSTORAGEOPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELSTORAGEOPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "Interfaces/MemoryAccess.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_AllocOp : Kernel_Op<"alloc"> {
  let summary = "Uninitialised storage in the function's frame";
  let description = [{
    It may stand anywhere, and lasts until the function ends. Each run of the
    same op, in a loop, gives the same storage with its contents untouched.
  }];
  let results = (outs Res<Kernel_Ref, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def Kernel_TableOp : Kernel_Op<"table", [Pure]> {
  let summary = "Read-only storage with constant contents";
  let description = [{
    `contents` is an integer or float attribute of any type for a scalar, a
    string for fixed bytes or a pubkey, and an array attribute of these for an
    array, struct, tuple or vector. A union has its tag and its variant in one.
    Equal tables are emitted once. Nothing may write to one.
  }];
  let arguments = (ins AnyAttr:$contents);
  let results = (outs Kernel_Ref:$result);
  let assemblyFormat =
      "`(` $contents `)` attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Kernel_FieldOp : Kernel_Op<"field", [InferTypeOpAdaptor]> {
  let summary = "Reference to a field of a struct or tuple, by position";
  let description = [{ Reads the length of each vector before the field. }];
  let arguments = (ins Kernel_Ref:$base, I32Attr:$position);
  let results = (outs Kernel_Ref:$result);
  let assemblyFormat =
      "$base `[` $position `]` attr-dict `:` qualified(type($base))";
}

def Kernel_ElementOp : Kernel_Op<"element", [InferTypeOpAdaptor]> {
  let summary = "Reference to an element of an array or vector";
  let description = [{ Fails with IndexError unless `0 <= index < length`. }];
  let arguments = (ins Kernel_Ref:$base, Kernel_Int:$index);
  let results = (outs Kernel_Ref:$result);
  let assemblyFormat =
      "$base `[` $index `]` attr-dict `:` qualified(type($base))";
}

class Kernel_AccessOp<string mnemonic> : Kernel_Op<mnemonic, [
    MemoryAccessOpInterface,
    TypesMatchWith<"the reference points to the value's type", "ref", "value",
      "::llvm::cast<::sbf::kernel::RefType>($_self).getPointee()">]> {
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getAccessAddress() { return getRefMutable(); }
    ::mlir::Value getAccessData() { return getValue(); }
    uint64_t getAccessWidth() { return getSize(getValue().getType()); }
  }];
}

def Kernel_LoadOp : Kernel_AccessOp<"load"> {
  let summary = "Read a scalar";
  let arguments = (ins Arg<Kernel_Ref, "", [MemRead]>:$ref);
  let results = (outs Kernel_Scalar:$value);
  let assemblyFormat = "$ref attr-dict `:` qualified(type($ref))";
}

def Kernel_StoreOp : Kernel_AccessOp<"store"> {
  let summary = "Write a scalar";
  let description = [{
    Every NaN is written as the positive quiet one. Nothing else shows the bits
    of a float, so all targets agree on them.
  }];
  let arguments = (ins Arg<Kernel_Ref, "", [MemWrite]>:$ref,
                       Kernel_Scalar:$value);
  let assemblyFormat = "$ref `,` $value attr-dict `:` qualified(type($ref))";
}

class Kernel_LanesOp<string mnemonic>
    : Kernel_Op<mnemonic, [MemoryAccessOpInterface]> {
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getAccessAddress() { return getAddressMutable(); }
    ::mlir::Value getAccessData() { return getValue(); }
    /// Of the lanes that it touches, or of all if that is not known.
    uint64_t getAccessWidth() {
      return measureLanes(getValue().getType(), getCount());
    }
  }];
}

def Kernel_Lanes : FixedVectorOfRankAndType<[1], [I8, I16, I32, I64, F32, F64]>;

def Kernel_LoadLanesOp : Kernel_LanesOp<"load_lanes"> {
  let summary = "Read the first `count` lanes of a short vector";
  let description = [{
    The other lanes are 0, and their memory is not touched. `count` is trusted
    to be from 0 to the number of lanes.
  }];
  let arguments = (ins Arg<Kernel_Address, "", [MemRead]>:$address,
                       Kernel_Int:$count);
  let results = (outs Kernel_Lanes:$value);
  let assemblyFormat = "$address `,` $count attr-dict `:` type($value)";
}

def Kernel_StoreLanesOp : Kernel_LanesOp<"store_lanes"> {
  let summary = "Write the first `count` lanes, each as `kernel.store` would";
  let arguments = (ins Arg<Kernel_Address, "", [MemWrite]>:$address,
                       Kernel_Int:$count, Kernel_Lanes:$value);
  let assemblyFormat =
      "$address `,` $count `,` $value attr-dict `:` type($value)";
}

def Kernel_CopyOp : Kernel_Op<"copy", [SameTypeOperands]> {
  let summary = "Copy storage to the same or to disjoint storage";
  let arguments = (ins Arg<Kernel_Ref, "", [MemWrite]>:$target,
                       Arg<Kernel_Ref, "", [MemRead]>:$source);
  let assemblyFormat =
      "$target `,` $source attr-dict `:` qualified(type($target))";
}

def Kernel_FillOp : Kernel_Op<"fill"> {
  let summary = "Set every element of an array";
  let description = [{
    `value` is a scalar of the element type, or a reference to an element to
    copy from.
  }];
  let arguments = (ins Kernel_Ref:$array, AnyType:$value);
  let assemblyFormat =
      "$array `,` $value attr-dict `:` qualified(type($array)) `,` type($value)";
  let hasVerifier = 1;
}

def Kernel_AddressOfOp : Kernel_Op<"address_of", [Pure]> {
  let summary = "The raw address of storage or of bytes";
  let arguments = (ins AnyTypeOf<[Kernel_Ref, Kernel_Bytes]>:$input);
  let results = (outs Kernel_Address:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Kernel_OffsetOp : Kernel_Op<"offset", [Pure]> {
  let summary = "A raw address plus a number of bytes, wrapping, unchecked";
  let arguments = (ins Kernel_Address:$base, Kernel_Int:$offset);
  let results = (outs Kernel_Address:$result);
  let assemblyFormat = "$base `,` $offset attr-dict";
}

def Kernel_RefAtOp : Kernel_Op<"ref_at", [Pure]> {
  let summary = "Take a raw address as a reference, unchecked";
  let arguments = (ins Kernel_Address:$address);
  let results = (outs Kernel_Ref:$result);
  let assemblyFormat = "$address attr-dict `:` qualified(type($result))";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELSTORAGEOPS_TD

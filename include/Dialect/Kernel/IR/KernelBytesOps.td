//===- KernelBytesOps.td - Python's `bytes` ----------------*- tablegen -*-===//
//
// Bytes that an op makes stay unchanged for as long as anything can read them,
// across iterations and returns. A view of storage sees later writes to it.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELBYTESOPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELBYTESOPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_BytesConstantOp : Kernel_Op<"bytes.constant", [Pure]> {
  let summary = "Constant bytes";
  let arguments = (ins StrAttr:$value);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = "$value attr-dict";
}

def Kernel_BytesViewOp : Kernel_Op<"bytes.view"> {
  let summary = "View the whole of any storage, without a copy";
  let description = [{
    Two values of one type with no float and no padding in it are equal exactly
    when their views are. To return a view of a `kernel.alloc`, or
    to keep it past a write, pass it through `kernel.bytes.concat` first.
  }];
  let arguments = (ins Kernel_Ref:$ref);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = "$ref attr-dict `:` qualified(type($ref))";
}

def Kernel_BytesAtOp : Kernel_Op<"bytes.at", [Pure]> {
  let summary = "View memory at a raw address, unchecked";
  let description = [{ `length` is trusted to be in `[0, 2^32)`. }];
  let arguments = (ins Kernel_Address:$address, Kernel_Int:$length);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = "$address `,` $length attr-dict";
}

def Kernel_BytesLengthOp : Kernel_Op<"bytes.length", [Pure]> {
  let summary = "`len(input)`";
  let arguments = (ins Kernel_Bytes:$input);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$input attr-dict";
}

def Kernel_BytesIndexOp : Kernel_Op<"bytes.index"> {
  let summary = "`input[index]`";
  let description = [{ Fails with IndexError unless `0 <= index < length`. }];
  let arguments = (ins Kernel_Bytes:$input, Kernel_Int:$index);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$input `[` $index `]` attr-dict";
}

def Kernel_BytesSliceOp : Kernel_Op<"bytes.slice", [Pure]> {
  let summary = "`input[start:stop]`, without a copy";
  let description = [{
    As in Python, a negative bound counts from the end, and both are clamped.
  }];
  let arguments = (ins Kernel_Bytes:$input, Kernel_Int:$start,
                       Kernel_Int:$stop);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = "$input `[` $start `:` $stop `]` attr-dict";
}

def Kernel_BytesConcatOp : Kernel_Op<"bytes.concat"> {
  let summary = "A copy of one or more parts, joined";
  let description = [{
    The copy is in the frame when its length has a small bound and it is
    neither returned nor carried round a loop. Otherwise it is on the heap, and
    the op fails with MemoryError when that is full.
  }];
  let arguments = (ins Variadic<Kernel_Bytes>:$parts);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = "$parts attr-dict";
}

def Kernel_BytesCmpOp : Kernel_Op<"bytes.cmp", [MemoryEffects<[MemRead]>]> {
  let summary = "Compare in dictionary order";
  let arguments = (ins Kernel_Predicate:$predicate, Kernel_Bytes:$lhs,
                       Kernel_Bytes:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$predicate $lhs `,` $rhs attr-dict";
}

def Kernel_BytesStoreOp : Kernel_Op<"bytes.store"> {
  let summary = "Overwrite the whole of some storage with bytes";
  let description = [{
    Fails with ValueError when the lengths differ. The two may overlap.
  }];
  let arguments = (ins Kernel_Ref:$ref, Kernel_Bytes:$value);
  let assemblyFormat = "$ref `,` $value attr-dict `:` qualified(type($ref))";
}

def Kernel_ToBytesOp : Kernel_Op<"to_bytes"> {
  let summary = "`input.to_bytes(length, order, signed=...)`";
  let description = [{
    Fails with OverflowError when the value does not fit. The result is kept
    like that of `kernel.bytes.concat`.
  }];
  let arguments = (ins Kernel_Int:$input,
                       ConfinedAttr<I32Attr, [IntNonNegative,
                                              IntMaxValue<1024>]>:$length,
                       UnitAttr:$big_endian, UnitAttr:$is_signed);
  let results = (outs Kernel_Bytes:$result);
  let assemblyFormat = [{
    $input `,` $length (`big` $big_endian^)? (`signed` $is_signed^)? attr-dict
  }];
}

def Kernel_FromBytesOp : Kernel_Op<"from_bytes"> {
  let summary = "`int.from_bytes(input, order, signed=...)`";
  let arguments = (ins Kernel_Bytes:$input, UnitAttr:$big_endian,
                       UnitAttr:$is_signed);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = [{
    $input (`big` $big_endian^)? (`signed` $is_signed^)? attr-dict
  }];
}

def Kernel_LogOp : Kernel_Op<"log"> {
  let summary = "Write UTF-8 text to the log";
  let arguments = (ins Kernel_Bytes:$text);
  let assemblyFormat = "$text attr-dict";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELBYTESOPS_TD

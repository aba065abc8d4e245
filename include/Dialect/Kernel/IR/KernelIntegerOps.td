//===- KernelIntegerOps.td - Exact integer arithmetic ------*- tablegen -*-===//
//
// An op that can fail is not `Pure`, so nothing drops or moves it.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELINTEGEROPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELINTEGEROPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_ExactInteger : Attr<
    And<[CPred<"::llvm::isa<::mlir::IntegerAttr>($_self)">,
         CPred<[{::llvm::cast<::mlir::IntegerAttr>($_self).getType()
                     .isSignedInteger()}]>]>, "signed integer of any width"> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = "::llvm::APInt";
  let convertFromStorage = "$_self.getValue()";
}

def Kernel_ConstantOp : Kernel_Op<"constant", [Pure]> {
  let summary = "Exact integer constant";
  let description = [{
    `%c = kernel.constant -5`. It may have any size; see `!kernel.int`.
  }];
  let arguments = (ins Kernel_ExactInteger:$value);
  let results = (outs Kernel_Int:$result);
  let builders = [OpBuilder<(ins "const ::llvm::APSInt &":$value)>,
                  OpBuilder<(ins "int64_t":$value)>];
  let assemblyFormat = "custom<ExactInteger>($value) attr-dict";
}

def Kernel_ExactOp : Kernel_Op<"exact", [Pure]> {
  let summary = "The value of a scalar as an exact integer";
  let description = [{
    A truth value gives 0 or 1, and an enumeration its variant's position.
  }];
  let arguments = (ins Kernel_Integral:$input);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Kernel_NarrowOp : Kernel_Op<"narrow"> {
  let summary = "Check an exact integer against a declared type";
  let description = [{
    Fails with OverflowError when the type cannot hold the value, or with
    ValueError when the type is an enumeration.
  }];
  let arguments = (ins Kernel_Int:$input);
  let results = (outs Kernel_Integral:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def Kernel_FitsOp : Kernel_Op<"fits", [Pure]> {
  let summary = "Whether a scalar type can hold an exact integer";
  let arguments = (ins Kernel_Int:$input, TypeAttrOf<Kernel_Integral>:$scalar);
  let results = (outs I1:$result);
  let assemblyFormat = "$input `in` $scalar attr-dict";
}

def Kernel_ToMachineOp : Kernel_Op<"to_machine", [Pure]> {
  let summary = "The low bits of an exact integer, unchecked";
  let arguments = (ins Kernel_Int:$input);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def Kernel_FromMachineOp : Kernel_Op<"from_machine", [Pure]> {
  let summary = "A machine integer of up to 512 bits as an exact integer";
  let arguments = (ins AnySignlessInteger:$input, UnitAttr:$is_signed);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat =
      "(`signed` $is_signed^)? $input attr-dict `:` type($input)";
  let hasVerifier = 1;
}

def Kernel_ToFloatOp : Kernel_Op<"to_float", [Pure]> {
  let summary = "`float(input)`: the nearest float, ties to even";
  let arguments = (ins Kernel_Int:$input);
  let results = (outs F64:$result);
  let assemblyFormat = "$input attr-dict";
}

def Kernel_FromFloatOp : Kernel_Op<"from_float"> {
  let summary = "`int(input)`, which rounds toward zero";
  let description = [{
    Fails with ValueError on a NaN, and with OverflowError on an infinity.
  }];
  let arguments = (ins F64:$input);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$input attr-dict";
}

def Kernel_CmpOp : Kernel_Op<"cmp", [Pure]> {
  let summary = "Compare two integers by value";
  let arguments = (ins Kernel_Predicate:$predicate, Kernel_Int:$lhs,
                       Kernel_Int:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$predicate $lhs `,` $rhs attr-dict";
}

class Kernel_UnaryOp<string mnemonic, string meaning, list<Trait> traits = []>
    : Kernel_Op<mnemonic, traits> {
  let summary = meaning;
  let arguments = (ins Kernel_Int:$input);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$input attr-dict";
}

def Kernel_NegOp : Kernel_UnaryOp<"neg", "`-input`">;
def Kernel_InvertOp : Kernel_UnaryOp<"invert", "`~input`", [Pure]>;
def Kernel_AbsOp : Kernel_UnaryOp<"abs", "`abs(input)`">;
def Kernel_BitLengthOp
    : Kernel_UnaryOp<"bit_length", "`input.bit_length()`", [Pure]>;
def Kernel_BitCountOp
    : Kernel_UnaryOp<"bit_count", "`input.bit_count()`", [Pure]>;
def Kernel_IsqrtOp : Kernel_UnaryOp<"isqrt", "`math.isqrt(input)`"> {
  let description = [{ Fails with ValueError when `input` is negative. }];
}

class Kernel_BinaryOp<string mnemonic, string meaning, list<Trait> traits = []>
    : Kernel_Op<mnemonic, traits> {
  let summary = meaning;
  let arguments = (ins Kernel_Int:$lhs, Kernel_Int:$rhs);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Kernel_AddOp : Kernel_BinaryOp<"add", "`lhs + rhs`">;
def Kernel_SubOp : Kernel_BinaryOp<"sub", "`lhs - rhs`">;
def Kernel_MulOp : Kernel_BinaryOp<"mul", "`lhs * rhs`">;
def Kernel_AndOp : Kernel_BinaryOp<"and", "`lhs & rhs`", [Pure]>;
def Kernel_OrOp : Kernel_BinaryOp<"or", "`lhs | rhs`", [Pure]>;
def Kernel_XorOp : Kernel_BinaryOp<"xor", "`lhs ^ rhs`", [Pure]>;
def Kernel_MinOp : Kernel_BinaryOp<"min", "`min(lhs, rhs)`", [Pure]>;
def Kernel_MaxOp : Kernel_BinaryOp<"max", "`max(lhs, rhs)`", [Pure]>;

let description = [{ Fails with ZeroDivisionError when `rhs` is 0. }] in {
  def Kernel_FloorDivOp : Kernel_BinaryOp<"floor_div", "`lhs // rhs`">;
  def Kernel_ModOp : Kernel_BinaryOp<"mod", "`lhs % rhs`">;
  def Kernel_CeilDivOp
      : Kernel_BinaryOp<"ceil_div", "Quotient rounded up">;
  def Kernel_TruncDivOp
      : Kernel_BinaryOp<"trunc_div", "Quotient rounded toward zero">;
}

let description = [{ Fails with ValueError when `rhs` is negative. }] in {
  def Kernel_ShlOp : Kernel_BinaryOp<"shl", "`lhs << rhs`">;
  def Kernel_ShrOp : Kernel_BinaryOp<"shr", "`lhs >> rhs`">;
  def Kernel_PowOp : Kernel_BinaryOp<"pow", "`lhs ** rhs`">;
}

def Kernel_PowModOp : Kernel_Op<"pow_mod"> {
  let summary = "`pow(base, exponent, modulus)`";
  let description = [{
    Fails with ValueError when `exponent` is negative or `modulus` is 0.
  }];
  let arguments = (ins Kernel_Int:$base, Kernel_Int:$exponent,
                       Kernel_Int:$modulus);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$base `,` $exponent `,` $modulus attr-dict";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELINTEGEROPS_TD

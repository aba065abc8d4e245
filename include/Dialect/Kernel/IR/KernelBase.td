//===- KernelBase.td - The dialect, types and attributes ---*- tablegen -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELBASE_TD
#define SBF_DIALECT_KERNEL_IR_KERNELBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Kernel_Dialect : Dialect {
  let name = "kernel";
  let cppNamespace = "::sbf::kernel";
  let summary = "What the author of a kernel meant";
  let description = [{
    Exact integers, checks, storage and bytes, with Python's meaning. An op
    either gives the value that Python gives or *fails*: its function stops at
    once and passes a named error to its caller. Ops fail in program order,
    whether or not their result is used.

    Control flow is `cf.br` and `cf.cond_br`. A variable is a block argument,
    and diagnostics take its name from its `NameLoc`.

    Truth values (`i1`) and floats use the `arith` ops, and `arith.select`
    chooses between values of any type. The unchecked layer uses `sbf` and
    `llvm` ops on `i64` and `!llvm.ptr` in the same function.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::LLVM::LLVMDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = "void addOps();";
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

class Kernel_Type<string name, string typeMnemonic>
    : TypeDef<Kernel_Dialect, name> {
  let mnemonic = typeMnemonic;
}

def Kernel_Int : Kernel_Type<"Int", "int"> {
  let summary = "exact integer";
  let description = [{
    Python's `int`, from -2^512 to 2^512 - 1. An op whose result lies outside
    fails with OverflowError, unless only low bits of that result are ever
    used, as in `(a * b) & MASK`.
  }];
}

def Kernel_Bytes : Kernel_Type<"Bytes", "bytes"> {
  let summary = "read-only view of bytes";
  let description = [{ An address and a run-time length below 2^32. }];
}

def Kernel_Enum : Kernel_Type<"Enum", "enum"> {
  let summary = "enumeration";
  let description = [{
    A scalar holding the position of one of 1 to 256 variants:
    `!kernel.enum<"Side", ["Bid", "Ask"]>`.
  }];
  let parameters = (ins "::mlir::StringAttr":$name,
                        ArrayRefParameter<"::mlir::StringAttr">:$variants);
  let assemblyFormat = "`<` $name `,` ` ` `[` $variants `]` `>`";
  let genVerifyDecl = 1;
}

def Kernel_Array : Kernel_Type<"Array", "array"> {
  let summary = "fixed array";
  let description = [{
    Storage only: `!kernel.array<4, ui64>`. The lanes of a short vector are
    `!kernel.array<4, f32, lanes true>`, which only std430 tells apart.
  }];
  let parameters = (ins "uint64_t":$length, "::mlir::Type":$elementType,
                        DefaultValuedParameter<"bool", "false">:$isLanes);
  let builders = [TypeBuilder<(ins "uint64_t":$length, "::mlir::Type":$element),
    [{ return $_get($_ctxt, length, element, false); }]>];
  let assemblyFormat = [{
    `<` $length `,` $elementType (`,` `lanes` $isLanes^)? `>`
  }];
  let genVerifyDecl = 1;
}

def Kernel_LayoutKind : I32Enum<"LayoutKind", "layout of a struct", [
    I32EnumCase<"Packed", 0, "packed">, I32EnumCase<"C", 1, "c">,
    I32EnumCase<"Scalar", 2, "scalar">, I32EnumCase<"Std430", 3, "std430">]> {
  let cppNamespace = "::sbf::kernel";
}

def Kernel_Struct : Kernel_Type<"Struct", "struct"> {
  let summary = "struct";
  let description = [{
    Storage only: `!kernel.struct<"Point", x: si32, y: si32>`. A stored tuple
    is the builtin `tuple<si32, si32>`. A layout other than `packed` has been
    worked out for the target, by `layOut`, and is written with the padding
    after each field: `!kernel.struct<"S" c align 8, a: ui8 pad 7, b: ui64>`.
  }];
  let parameters = (ins "::mlir::StringAttr":$name,
                        ArrayRefParameter<"::mlir::StringAttr">:$fieldNames,
                        ArrayRefParameter<"::mlir::Type">:$fieldTypes,
                        "::sbf::kernel::LayoutKind":$layout,
                        "unsigned":$alignment,
                        ArrayRefParameter<"unsigned">:$padding);
  let builders = [TypeBuilder<(ins "::mlir::StringAttr":$name,
      "::llvm::ArrayRef<::mlir::StringAttr>":$names,
      "::llvm::ArrayRef<::mlir::Type>":$types), [{
    return $_get($_ctxt, name, names, types, LayoutKind::Packed, 1,
                 ::llvm::SmallVector<unsigned>(types.size(), 0));
  }]>];
  let extraClassDeclaration = [{
    unsigned getPaddingAfter(unsigned Position) const {
      return getPadding()[Position];
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Kernel_Union : Kernel_Type<"Union", "union"> {
  let summary = "enumeration with fields";
  let description = [{
    Storage only: a `ui8` tag, and then the struct at that position among 1 to
    256, as in `!kernel.union<"Level", [!kernel.struct<"Full">, ...]>`.
  }];
  let parameters = (ins "::mlir::StringAttr":$name,
                        ArrayRefParameter<"::sbf::kernel::StructType">:$variants);
  let assemblyFormat = "`<` $name `,` ` ` `[` qualified($variants) `]` `>`";
  let genVerifyDecl = 1;
}

def Kernel_FixedBytes : Kernel_Type<"FixedBytes", "fixed_bytes"> {
  let summary = "bytes of a fixed length";
  let description = [{ Storage only: `!kernel.fixed_bytes<8>`. }];
  let parameters = (ins "uint64_t":$length);
  let assemblyFormat = "`<` $length `>`";
}

def Kernel_Pubkey : Kernel_Type<"Pubkey", "pubkey"> {
  let summary = "account address";
  let description = [{ Storage only: 32 bytes. }];
}

def Kernel_VectorKind : I32Enum<"VectorKind", "kind of vector", [
    I32EnumCase<"List", 0, "list">, I32EnumCase<"Bytes", 1, "bytes">,
    I32EnumCase<"String", 2, "string">, I32EnumCase<"Option", 3, "option">]> {
  let cppNamespace = "::sbf::kernel";
}

def Kernel_Vector : Kernel_Type<"Vector", "vector"> {
  let summary = "up to a fixed number of elements";
  let description = [{
    Storage only: a `ui32` length and then that many elements, as in
    `!kernel.vector<list, 10, ui64>`. Bytes and strings hold `ui8`. An option
    has a `ui8` length and a capacity of 1. The capacity 2^32 - 1 means no bound:
    nothing that holds such a vector can be allocated or change its size.
  }];
  let parameters = (ins EnumParameter<Kernel_VectorKind>:$kind,
                        "uint64_t":$capacity, "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $kind `,` $capacity `,` $elementType `>`";
  let extraClassDeclaration = "::mlir::IntegerType getLengthType() const;";
  let genVerifyDecl = 1;
}

def Kernel_Ref : Kernel_Type<"Ref", "ref"> {
  let summary = "reference to storage";
  let description = [{
    The address of a scalar or of any type for storage only, with no alignment.
    Layout.h gives sizes and offsets.
  }];
  let parameters = (ins "::mlir::Type":$pointee);
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointee),
    [{ return $_get(pointee.getContext(), pointee); }]>];
  let assemblyFormat = "`<` $pointee `>`";
  let genVerifyDecl = 1;
}

def Kernel_Integral : Type<CPred<"::sbf::kernel::isIntegral($_self)">,
    "declared integer (ui8 to si256), i1 or enumeration">;

def Kernel_Scalar : AnyTypeOf<[Kernel_Integral, F32, F64]>;

def Kernel_Address : Type<
    CPred<"::llvm::isa<::mlir::LLVM::LLVMPointerType>($_self)">, "raw address",
    "::mlir::LLVM::LLVMPointerType">,
    BuildableType<"::mlir::LLVM::LLVMPointerType::get($_builder.getContext())">;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

// The codes lie between Anchor's own (up to 5000) and authors' (from 6000).
def Kernel_BuiltinError : I32Enum<"BuiltinError", "built-in error", [
    I32EnumCase<"OverflowError", 5900>,
    I32EnumCase<"ZeroDivisionError", 5901>,
    I32EnumCase<"IndexError", 5902>,
    I32EnumCase<"ValueError", 5903>,
    I32EnumCase<"AssertionError", 5904>,
    I32EnumCase<"MemoryError", 5905>,
    I32EnumCase<"RecursionError", 5906>,
    I32EnumCase<"ArithmeticError", 5907>,
    I32EnumCase<"KeyError", 5908>,
    I32EnumCase<"LookupError", 5909>,
    I32EnumCase<"TypeError", 5910>,
    I32EnumCase<"RuntimeError", 5911>,
    I32EnumCase<"NotImplementedError", 5912>,
    I32EnumCase<"PermissionError", 5913>,
    I32EnumCase<"Exception", 5914>,
    I32EnumCase<"InvalidInstructionData", 5950>,
    I32EnumCase<"ReturnDataTooLarge", 5951>,
    I32EnumCase<"CapacityError", 5952>]> {
  let cppNamespace = "::sbf::kernel";
}

// The failures of a program's input, with the names and codes that Anchor's
// clients know.
def Kernel_InputError : I32Enum<"InputError", "input error", [
    I32EnumCase<"InstructionFallbackNotFound", 101>,
    I32EnumCase<"InstructionDidNotDeserialize", 102>,
    I32EnumCase<"ConstraintMut", 2000>,
    I32EnumCase<"ConstraintAddress", 2012>,
    I32EnumCase<"ConstraintDuplicateMutableAccount", 2040>,
    I32EnumCase<"AccountNotMigrated", 2042>,
    I32EnumCase<"AccountDiscriminatorNotFound", 3001>,
    I32EnumCase<"AccountDiscriminatorMismatch", 3002>,
    I32EnumCase<"AccountDidNotDeserialize", 3003>,
    I32EnumCase<"AccountNotEnoughKeys", 3005>,
    I32EnumCase<"AccountOwnedByWrongProgram", 3007>,
    I32EnumCase<"InvalidProgramId", 3008>,
    I32EnumCase<"InvalidProgramExecutable", 3009>,
    I32EnumCase<"AccountNotSigner", 3010>,
    I32EnumCase<"AccountNotInitialized", 3012>,
    I32EnumCase<"DeclaredProgramIdMismatch", 4100>]> {
  let cppNamespace = "::sbf::kernel";
}

def Kernel_Error : AttrDef<Kernel_Dialect, "Error"> {
  let mnemonic = "error";
  let summary = "named error";
  let description = [{
    A built-in error, `<ValueError>`, or an author's own with its return code
    and message, `<"TooBig", 6000, "the amount is too big">`. No code is 0.
  }];
  let parameters = (ins StringRefParameter<>:$name, "uint64_t":$code,
                        StringRefParameter<>:$message);
  let builders = [AttrBuilder<(ins "::sbf::kernel::BuiltinError":$error)>,
                  AttrBuilder<(ins "::sbf::kernel::InputError":$error)>];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Kernel_Predicate : I32EnumAttr<"Predicate", "comparison", [
    I32EnumAttrCase<"eq", 0>, I32EnumAttrCase<"ne", 1>,
    I32EnumAttrCase<"lt", 2>, I32EnumAttrCase<"le", 3>,
    I32EnumAttrCase<"gt", 4>, I32EnumAttrCase<"ge", 5>]> {
  let cppNamespace = "::sbf::kernel";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELBASE_TD

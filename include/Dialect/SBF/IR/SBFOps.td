//===- SBFOps.td - What the platform offers ----------------*- tablegen -*-===//

#ifndef SBF_DIALECT_SBF_IR_SBFOPS_TD
#define SBF_DIALECT_SBF_IR_SBFOPS_TD

include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "Interfaces/MemoryAccess.td"
include "Platform/Syscalls.td"

def SBF_Dialect : Dialect {
  let name = "sbf";
  let cppNamespace = "::sbf";
  let summary = "Syscalls, intrinsics and raw memory of the Solana VM";
  let description = [{
    Each syscall and intrinsic is an op of its own, with no callee, so that
    rules and passes match it like any other op and its operands are verified.
    In LLVM IR it travels as a call, and is raised again on import. The dialect
    knows nothing of any source language.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let hasConstantMaterializer = true;
}

class SBF_Op<string mnemonic, list<Trait> traits = []> : Op<SBF_Dialect, mnemonic, traits>;

def SBF_Address : Type<LLVM_PointerInAddressSpace<0>.predicate, "address",
                       "::mlir::LLVM::LLVMPointerType">,
                  BuildableType<"::mlir::LLVM::LLVMPointerType::get($_builder.getContext())">;

//===--- Syscalls ---------------------------------------------------------===//

// These declare no effects, so that MLIR assumes all of them: even a syscall
// that only reads can log or fail the transaction.
class SBF_SyscallOp<Syscall call> : SBF_Op<call.Name> {
  defvar indices = !range(!size(call.Arguments));
  defvar names = !foreach(index, indices, !getdagname(call.Arguments, index));
  defvar types = !foreach(index, indices,
    !if(!eq(!getdagarg<Usage>(call.Arguments, index), Word),
        !cast<Type>(I64), !cast<Type>(SBF_Address)));

  let summary = call.Summary;
  let arguments = !dag(ins, types, names);
  let results = !if(!eq(call.Result, Answer), (outs I64:$result), (outs));
  let assemblyFormat = !interleave(!foreach(name, names, "$" # name), " `,` ") # " attr-dict";
}

include "Platform/SyscallOps.td"

//===--- Intrinsics -------------------------------------------------------===//

class SBF_MulHighOp<string mnemonic, string signedness>
    : SBF_Op<mnemonic, [Pure, Commutative]> {
  let summary = "The upper 64 bits of the " # signedness # " 128-bit product";
  let arguments = (ins I64:$lhs, I64:$rhs);
  let results = (outs I64:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
  let hasFolder = true;
}

def SBF_UMulHOp : SBF_MulHighOp<"umulh", "unsigned">;
def SBF_SMulHOp : SBF_MulHighOp<"smulh", "signed">;

def SBF_UsuallyOp : SBF_Op<"usually"> {
  let summary = "Hints that a condition holds in nearly every run";
  let description = [{
    Changes no result. The optimiser may compile a copy of the program that relies
    on the condition, and that starts again in a general copy if it is false.
  }];
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def SBF_CountOp : SBF_Op<"count"> {
  let summary = "Counts one run of a source line";
  let description = [{
    Like a syscall it has every effect, so no pass merges, moves or drops it.
    It is lowered to a log of a marker, the file's key and the line, which the
    test that runs the program adds up.
  }];
  let arguments = (ins StrAttr:$file, I32Attr:$line);
  let assemblyFormat = "$file `,` $line attr-dict";
  let extraClassDeclaration = [{ uint64_t getFileKey(); }];
}

//===--- Raw memory -------------------------------------------------------===//

def SBF_Data : AnyTypeOf<[AnySignlessInteger, SBF_Address]>;

class SBF_MemoryOp<string mnemonic> : SBF_Op<mnemonic, [MemoryAccessOpInterface]> {
  let description = [{
    Touches exactly the bytes of the value, little-endian, at `address + offset`.
    Any alignment works, as the input region needs. Nothing is checked: an
    address outside the memory map is a VM fault.
  }];
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getAccessAddress() { return getAddressMutable(); }
    int64_t getAccessOffset() { return getOffsetAttr().getInt(); }
    ::mlir::Value getAccessData() { return getValue(); }
  }];
}

def SBF_LoadOp : SBF_MemoryOp<"load"> {
  let summary = "Reads raw memory";
  let arguments = (ins Arg<SBF_Address, "", [MemRead]>:$address, I64Attr:$offset);
  let results = (outs SBF_Data:$value);
  let assemblyFormat = "$address `[` $offset `]` attr-dict `:` type($value)";
}

def SBF_StoreOp : SBF_MemoryOp<"store"> {
  let summary = "Writes raw memory";
  let arguments = (ins SBF_Data:$value, Arg<SBF_Address, "", [MemWrite]>:$address,
                       I64Attr:$offset);
  let assemblyFormat = "$value `,` $address `[` $offset `]` attr-dict `:` type($value)";
}

#endif // SBF_DIALECT_SBF_IR_SBFOPS_TD

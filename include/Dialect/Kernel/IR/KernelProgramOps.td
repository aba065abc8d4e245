//===- KernelProgramOps.td - Instructions and accounts -----*- tablegen -*-===//
//
// `kernel-build-program` makes the entrypoint from these, and `describeProgram`
// the IDL. An `idl` dictionary is copied into the IDL's entry for its owner.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELPROGRAMOPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELPROGRAMOPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/IR/SymbolInterfaces.td"

def Kernel_Key : ConfinedAttr<StrAttr, [AttrConstraint<
    CPred<"::llvm::cast<::mlir::StringAttr>($_self).size() == 32">,
    "of 32 bytes">]>;
def Kernel_Keys : TypedArrayAttrBase<Kernel_Key, "array of addresses">;
def Kernel_Errors : TypedArrayAttrBase<Kernel_Error, "array of errors">;

def Kernel_ProgramOp : Kernel_Op<"program",
    [SingleBlock, NoTerminator, NoRegionArguments,
     HasParent<"::mlir::ModuleOp">]> {
  let summary = "A program: its instructions, account types and events";
  let description = [{
    A call picks the instruction by its discriminator, in the order written
    (InstructionFallbackNotFound), tests the program's address if `checks_id`
    (DeclaredProgramIdMismatch), checks the arguments and ignores what follows
    them (InstructionDidNotDeserialize), counts the accounts
    (AccountNotEnoughKeys), and then checks each account in turn.

    A failure logs the line from which Anchor's clients take an error's name,
    unless `hides_error_names`.

    `errors` lists the author's errors for the IDL. `replaced_errors` maps the
    name of any of the built-in errors here to the error to give instead.
  }];
  let arguments = (ins StrAttr:$name, Kernel_Key:$address, UnitAttr:$checks_id,
                       UnitAttr:$hides_error_names,
                       OptionalAttr<Kernel_Errors>:$errors,
                       OptionalAttr<DictionaryAttr>:$replaced_errors,
                       OptionalAttr<DictionaryAttr>:$idl);
  let regions = (region SizedRegion<1>:$contents);
  let assemblyFormat = "$name `at` $address attr-dict-with-keyword $contents";
  let hasRegionVerifier = 1;
}

def Kernel_InstructionOp : Kernel_Op<"instruction",
    [SingleBlock, NoTerminator, NoRegionArguments, HasParent<"ProgramOp">,
     DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "An instruction, holding a `kernel.account` for each account";
  let description = [{
    The `handler` takes, in this order:

    1. the address of each account's record in the input, with duplicates
       resolved, as a `!llvm.ptr` or any reference. For an optional account it
       is null if absent, or else follows an `i1` that says if it is present;
    2. if `takes_remaining`, a `!llvm.ptr` and a `ui64`: a table of the 8-byte
       record addresses of all accounts, named ones first, and how many there
       are after the named ones. The table is filled only if there are any;
    3. if `takes_program_id`, a `!kernel.pubkey`: the running program's address;
    4. the arguments, which the IDL names by `parameter_names`. They are read
       in place, so one of variable size has no room to grow;
    5. if `takes_data`, one `!kernel.bytes`: the data after the arguments.

    Its result, if any, becomes the return data. A `fallback` has an empty
    discriminator, runs when no other instruction does, and is not in the IDL.
  }];
  let arguments = (ins StrAttr:$name, StrAttr:$discriminator,
                       FlatSymbolRefAttr:$handler, UnitAttr:$takes_remaining,
                       UnitAttr:$takes_program_id, UnitAttr:$takes_data,
                       UnitAttr:$fallback,
                       OptionalAttr<DictionaryAttr>:$idl);
  let regions = (region SizedRegion<1>:$accounts);
  let assemblyFormat = [{
    $name $discriminator `calls` $handler attr-dict-with-keyword $accounts
  }];
  let extraClassDeclaration = [{
    /// The positions of the arguments among the handler's flattened parameters;
    /// nothing if it does not take what it should.
    std::optional<std::pair<unsigned, unsigned>> locateArguments(FuncOp Handler);
  }];
}

def Kernel_AccountOp : Kernel_Op<"account", [HasParent<"InstructionOp">]> {
  let summary = "An account of an instruction, and what is required of it";
  let description = [{
    An `optional` account is absent, and passes, if it has the running program's
    address. The tests, in order:

    - it is none of the earlier accounts at the positions `distinct_from`
      (ConstraintDuplicateMutableAccount);
    - `signer` (AccountNotSigner), `writable` (ConstraintMut);
    - its address is one of `addresses` (InvalidProgramId if `program`,
      otherwise ConstraintAddress). A `program` with no addresses is executable
      (InvalidProgramExecutable);
    - its owner is one of `owners` (AccountOwnedByWrongProgram, or
      AccountNotInitialized if it has no lamports);
    - its data starts with `discriminator` (AccountDiscriminatorNotFound if too
      short, AccountNotMigrated if it starts with one of `earlier`, otherwise
      AccountDiscriminatorMismatch);
    - its data has `size` bytes, or with `may_be_longer` at least that many
      (AccountDidNotDeserialize). An exact size saves about 3 CU.

    The `name` of an account in a group is the group's, a dot and its own.
    `constraints` spells, for an audit, those that the handler applies.
  }];
  let arguments = (ins StrAttr:$name, UnitAttr:$signer, UnitAttr:$writable,
                       UnitAttr:$optional, UnitAttr:$program,
                       OptionalAttr<DenseI32ArrayAttr>:$distinct_from,
                       OptionalAttr<Kernel_Keys>:$addresses,
                       OptionalAttr<Kernel_Keys>:$owners,
                       OptionalAttr<StrAttr>:$discriminator,
                       OptionalAttr<StrArrayAttr>:$earlier,
                       OptionalAttr<I32Attr>:$size, UnitAttr:$may_be_longer,
                       OptionalAttr<StrArrayAttr>:$constraints,
                       OptionalAttr<DictionaryAttr>:$idl);
  let assemblyFormat = "$name attr-dict";
}

def Kernel_UncheckedOp : Kernel_Op<"unchecked"> {
  let summary = "Tell an audit that the author has waived a check here";
  let description = [{ It does nothing, and `kernel-simplify` erases it. }];
  let arguments = (ins StrAttr:$what);
  let assemblyFormat = "$what attr-dict";
}

class Kernel_DeclarationOp<string mnemonic, string what>
    : Kernel_Op<mnemonic, [HasParent<"ProgramOp">]> {
  let summary = "Lists a struct in the IDL as " # what;
  let arguments = (ins StrAttr:$discriminator,
                       TypeAttrOf<Kernel_Struct>:$layout,
                       OptionalAttr<DictionaryAttr>:$idl);
  let assemblyFormat = "$discriminator `:` $layout attr-dict";
}

def Kernel_AccountTypeOp
    : Kernel_DeclarationOp<"account_type", "a type of account">;
def Kernel_EventOp : Kernel_DeclarationOp<"event", "an event">;

#endif // SBF_DIALECT_KERNEL_IR_KERNELPROGRAMOPS_TD

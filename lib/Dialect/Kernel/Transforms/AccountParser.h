//===- AccountParser.h - Builds code to find and check accounts -*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_ACCOUNTPARSER_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_ACCOUNTPARSER_H

#include "KernelBuilder.h"

namespace sbf::kernel {

/// The error that `Program` gives for a fault in its input.
ErrorAttr getInputError(ProgramOp Program, InputError Fault);

/// Whether the memory at `Address` starts with `Expected`.
mlir::Value startsWith(KernelBuilder &B, mlir::Value Address,
                       llvm::StringRef Expected);
/// Fails with `Error` unless it does, at the first word that differs.
void requirePrefix(KernelBuilder &B, mlir::Value Address,
                   llvm::StringRef Expected, ErrorAttr Error);

class AccountParser {
public:
  /// `GetProgramId` builds the address of the running program's key.
  AccountParser(KernelBuilder &B, InstructionOp Instruction, mlir::Value Input,
                llvm::function_ref<mlir::Value()> GetProgramId)
      : B(B), Instruction(Instruction), Input(Input),
        GetProgramId(GetProgramId) {}

  /// Counts and checks the named accounts.
  void parse();

  /// The record of an account, even of an absent one.
  mlir::Value getRecord(unsigned Position) const { return Records[Position]; }
  /// Whether an optional account is present.
  mlir::Value isPresent(unsigned Position) const { return Presence[Position]; }

  /// A table of all records, and the number of accounts after the named ones.
  std::pair<mlir::Value, mlir::Value> parseRemaining();

private:
  ErrorAttr getError(InputError Fault) {
    return getInputError(Instruction.getParentOp(), Fault);
  }
  void parse(AccountOp Account);
  mlir::Value findOriginal(mlir::Value Index);
  mlir::Value skipRecord(mlir::Value Record);
  mlir::Value hasKey(mlir::Value Address, mlir::ArrayAttr Keys);
  mlir::Value isFirstWithFlags(AccountOp Account);
  void checkFlags(AccountOp Account, mlir::Value Record);
  void checkContents(AccountOp Account, mlir::Value Record);
  void checkDistinct(AccountOp Account, mlir::Value Record);

  KernelBuilder &B;
  InstructionOp Instruction;
  mlir::Value Input;
  llvm::function_ref<mlir::Value()> GetProgramId;
  mlir::Value Count;
  /// Where the next account starts.
  mlir::Value Cursor;
  llvm::SmallVector<mlir::Value> Records;
  llvm::SmallVector<mlir::Value> Presence;
};

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_ACCOUNTPARSER_H

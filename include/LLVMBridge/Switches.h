//===- Switches.h - Switches on wide integers -------------------*- C++ -*-===//

#ifndef SBF_LLVMBRIDGE_SWITCHES_H
#define SBF_LLVMBRIDGE_SWITCHES_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sbf {

/// Replaces `Switch` with a comparison and a branch for each case.
void expandSwitch(mlir::LLVM::SwitchOp Switch);

/// Expands the switches with a case that needs more than a word, of which MLIR
/// would print and export only a part.
void expandWideSwitches(mlir::Operation *Root);

} // namespace sbf

#endif // SBF_LLVMBRIDGE_SWITCHES_H

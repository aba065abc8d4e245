//===- ControlFlow.h - The clean-up's work on whole functions ---*- C++ -*-===//
//
// None of these builds an op that the function did not already have, but for
// branches and constants. Each says whether it changed the control flow. Blocks
// are never merged for being alike, which would add arguments and moves.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_CONTROLFLOW_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_CONTROLFLOW_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sbf::legalize {

/// These must never change the code, so they count neither as ops nor as uses.
inline bool isDebugRecord(mlir::Operation *Op) {
  return llvm::isa<mlir::LLVM::DbgValueOp, mlir::LLVM::DbgDeclareOp,
                   mlir::LLVM::DbgLabelOp>(Op);
}

inline auto getRealUsers(mlir::Value V) {
  return llvm::make_filter_range(
      V.getUsers(), [](mlir::Operation *User) { return !isDebugRecord(User); });
}

inline bool hasOneRealUse(mlir::Value V) {
  return llvm::hasSingleElement(getRealUsers(V));
}

void eraseDebugUsers(mlir::Value V);

/// The values that `Edge` passes to its block's arguments.
inline mlir::SuccessorOperands getPassedValues(mlir::BlockOperand &Edge) {
  return llvm::cast<mlir::BranchOpInterface>(Edge.getOwner())
      .getSuccessorOperands(Edge.getOperandNumber());
}

/// The successor that a conditional branch or a switch takes on `Tested`.
unsigned getTakenSide(mlir::Operation *Branch, const llvm::APInt &Tested);

/// A jump to that successor.
mlir::Operation *makeJump(mlir::OpBuilder &Build, mlir::Operation *Branch,
                          const llvm::APInt &Tested);

/// Lets `removeDeadCode` drop `Call` if its result is unused.
void markPure(mlir::LLVM::CallOp Call);

bool removeUnreachableBlocks(mlir::Region &Body);

/// Removes the ops and block arguments that no effect depends on.
void removeDeadCode(mlir::Region &Body);

/// Removes needless block arguments, empty blocks and jumps to the next block.
bool simplifyControlFlow(mlir::Region &Body);

/// Turns trees of `and`, `or` and `select` over comparisons into branches, as a
/// comparison is cheap only where a branch makes it.
bool branchOnConditions(mlir::Region &Body);

/// Copies small blocks into the predecessors that decide their branch. Each op
/// copied is taken from `Budget`.
bool threadJumps(mlir::Region &Body, int64_t &Budget);

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_CONTROLFLOW_H

//===- SBFOps.h - What the platform offers ----------------------*- C++ -*-===//

#ifndef SBF_DIALECT_SBF_IR_SBFOPS_H
#define SBF_DIALECT_SBF_IR_SBFOPS_H

#include "Interfaces/MemoryAccess.h"
#include "Platform/Syscalls.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include "Dialect/SBF/IR/SBFDialect.h.inc"

#define GET_OP_CLASSES
#include "Dialect/SBF/IR/SBFOps.h.inc"

namespace sbf {

/// The first word of what an `sbf.count` logs.
constexpr uint64_t CounterMarker = 0x5BFC'0C0A;

/// The syscall that `Op` makes, or null if it is any other op.
const Syscall *getSyscall(mlir::Operation *Op);

/// Builds the op of `Call`. It has a result if the syscall gives an answer.
mlir::Operation *createSyscall(mlir::OpBuilder &Builder, mlir::Location Loc,
                               const Syscall &Call, mlir::ValueRange Arguments);

} // namespace sbf

#endif // SBF_DIALECT_SBF_IR_SBFOPS_H

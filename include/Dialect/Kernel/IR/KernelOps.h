//===- KernelOps.h - The ops of the kernel dialect --------------*- C++ -*-===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELOPS_H
#define SBF_DIALECT_KERNEL_IR_KERNELOPS_H

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "Dialect/Kernel/IR/Layout.h"
#include "Interfaces/MemoryAccess.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/ADT/APSInt.h"

namespace sbf::kernel {
/// The most bytes that the first `Count` lanes of a `Lanes` can take.
uint64_t measureLanes(mlir::VectorType Lanes, mlir::Value Count);
} // namespace sbf::kernel

#define GET_OP_CLASSES
#include "Dialect/Kernel/IR/KernelOps.h.inc"

#endif // SBF_DIALECT_KERNEL_IR_KERNELOPS_H

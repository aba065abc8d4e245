//===- KernelOps.td - Every kernel op, by subject ----------*- tablegen -*-===//

include "Dialect/Kernel/IR/KernelBytesOps.td"
include "Dialect/Kernel/IR/KernelControlOps.td"
include "Dialect/Kernel/IR/KernelGridOps.td"
include "Dialect/Kernel/IR/KernelIntegerOps.td"
include "Dialect/Kernel/IR/KernelProgramOps.td"
include "Dialect/Kernel/IR/KernelStorageOps.td"
include "Dialect/Kernel/IR/KernelVectorOps.td"

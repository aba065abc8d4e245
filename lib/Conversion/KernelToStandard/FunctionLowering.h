//===- FunctionLowering.h - Writes a kernel as a `func.func` ----*- C++ -*-===//
//
// How a number is read depends on its range at each use, which a type converter
// cannot express, so this is a walk over the kernel and not a set of patterns.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_CONVERSION_KERNELTOSTANDARD_FUNCTIONLOWERING_H
#define SBF_CONVERSION_KERNELTOSTANDARD_FUNCTIONLOWERING_H

#include "Emitter.h"
#include "Speculation.h"
#include "mlir/IR/IRMapping.h"

namespace sbf::kernel {

/// The type of a kernel once it is lowered. A number takes whole words, and
/// bytes are an address and a length. A result that is returned in memory
/// becomes an address after the parameters. Last comes an export's heap.
mlir::FunctionType lowerFunctionType(FuncOp Kernel, const ModuleState &Shared);
/// The same for an export, as Exports.h describes it.
mlir::FunctionType lowerExportType(FuncOp Export, const ModuleState &Shared);

class FunctionLowering {
public:
  FunctionLowering(ModuleState &Shared, FuncOp Kernel, mlir::func::FuncOp Into);
  mlir::LogicalResult run();

private:
  using Value = mlir::Value;
  using Values = Emitter::Values;

  // Functions and control flow, in FunctionLowering.cpp.
  mlir::LogicalResult checkVariables();
  void addArguments(mlir::Block *From);
  void bind(Value V, mlir::ValueRange &Parts);
  void appendParts(mlir::OpOperand &Use, unsigned Width, Values &Parts);
  Values getBranchOperands(mlir::BranchOpInterface Branch, unsigned Successor);
  void lowerCondBranch(mlir::cf::CondBranchOp Branch);
  void lowerSelect(mlir::arith::SelectOp Select);
  void lowerCall(CallOp Call);
  void lowerReturn(ReturnOp Return);
  mlir::LogicalResult lower(mlir::Operation *Op);

  // Integers, in LowerIntegers.cpp.
  Value getLowBits(mlir::OpOperand &Use, unsigned Width);
  Number getNumber(mlir::OpOperand &Use);
  Value emitArithmetic(mlir::Operation *Op, Opcode Code, unsigned Width);
  Value emitModular(mlir::Operation *Op, Opcode Code, unsigned Width);
  Value emitCheckedArithmetic(mlir::Operation *Op, Opcode Code);
  Value emitNumber(mlir::Operation *Op, unsigned Width);
  Value emitFits(FitsOp Fits);
  Value emitCmp(CmpOp Cmp);

  // Attempts in single words, in Speculation.cpp.
  Interval getRange(mlir::OpOperand &Use) const;
  void guard(mlir::OpOperand &Use, const Interval &Word, mlir::Block *GiveUp);
  bool tryInFewerWords(mlir::Operation *Op, mlir::Block *GiveUp);
  mlir::LogicalResult lowerTwice(llvm::ArrayRef<mlir::Operation *> Ops);

  // Storage and bytes, in LowerMemory.cpp.
  Value get(Value V) const { return Lowered.lookup(V); }
  Number getLength(mlir::OpOperand &Use);
  Value getStored(mlir::OpOperand &Use);
  Value emitLoad(LoadOp Load);
  Value emitFromBytes(FromBytesOp From, unsigned Width);
  Value emitBytesCmp(BytesCmpOp Cmp);
  Value allocateBytes(Value Bytes, const Number &Length);
  void findEscapingBytes();
  void lowerFill(FillOp Fill);
  void lowerConcat(BytesConcatOp Concat);
  void lowerToBytes(ToBytesOp To);
  /// Returns false for an op that is not about storage or bytes.
  bool lowerMemory(mlir::Operation *Op);

  // The boundary with C, in LowerExports.cpp.
  Values receiveFromC(mlir::Type T, mlir::ValueRange &Given);
  void enterExport(mlir::func::FuncOp Into);
  void leaveExport(ReturnOp Return);
  Value takeFromHeap(Value Size);

  // Compute kernels, in LowerBarriers.cpp.
  void lowerBarrier(BarrierOp Barrier);
  mlir::LogicalResult lowerItemState(ItemStateOp State);
  mlir::LogicalResult suspendAtBarriers(mlir::func::FuncOp Into);

  // Debug information, in LowerVariables.cpp.
  void describeVariables();
  bool canShow(AssignedOp Note, mlir::Type Shown) const;
  void lowerAssigned(AssignedOp Note);

  FuncOp Kernel;
  RangeAnalysis Ranges;
  DemandedBits Demands;
  SpeculationPlan Plan;
  Emitter E;
  /// During an attempt, the ranges that its guards have made sure of.
  llvm::DenseMap<Value, Interval> Assumed;
  /// Blocks and values. Bytes map to their address.
  mlir::IRMapping Lowered;
  llvm::DenseMap<Value, Value> Lengths;
  /// The addresses of the results that are returned in memory.
  mlir::ValueRange ResultAddresses;
  /// The heap of the export that is running, or null if `malloc` serves.
  Value Heap;
  /// The number of each barrier, and the block that follows it.
  llvm::SmallVector<std::pair<unsigned, mlir::Block *>> Barriers;
  /// Bytes that may be read after their op runs again or the function ends.
  llvm::DenseSet<Value> Escaping;
  /// Values that two attempts compute and that nothing after them can see.
  llvm::DenseSet<Value> Unmerged;
  /// By name: the one type in which a variable is shown, and its description.
  llvm::StringMap<std::pair<mlir::Type, mlir::LLVM::DILocalVariableAttr>>
      Variables;
  /// The variables that have a place in the frame.
  llvm::StringMap<Value> Slots;
};

} // namespace sbf::kernel

#endif // SBF_CONVERSION_KERNELTOSTANDARD_FUNCTIONLOWERING_H

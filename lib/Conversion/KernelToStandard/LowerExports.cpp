//===- LowerExports.cpp - Gives an export C's signature, and a heap -------===//
//
// The heap lies in the export's frame, so calls share nothing and leak nothing.
// It starts with the number of bytes that are in use.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "FunctionLowering.h"

using namespace mlir;
using namespace sbf::kernel;

using Comparison = Emitter::Comparison;

constexpr uint64_t HeapHeaderSize = WordBits / 8;

FunctionType sbf::kernel::lowerExportType(FuncOp Export,
                                          const ModuleState &Shared) {
  Builder Build(Export.getContext());
  Type Address = Build.getType<LLVM::LLVMPointerType>();
  SmallVector<Type> Inputs;
  for (Type T : Export.getArgumentTypes()) {
    Passing How = getPassing(T);
    if (How != Passing::Value)
      Inputs.push_back(Address);
    else
      Inputs.push_back(isIntegral(T) ? Build.getIntegerType(8 * getSize(T))
                                     : T);
    if (How == Passing::Span)
      Inputs.push_back(Build.getIntegerType(Shared.Options.PointerBits));
  }
  for (Type T : Export.getResultTypes())
    Inputs.append(getPassing(T) == Passing::Span ? 2 : 1, Address);
  return Build.getFunctionType(Inputs, Build.getI64Type());
}

/// Takes one parameter from the front of `Given`, as a kernel would pass it.
Emitter::Values FunctionLowering::receiveFromC(Type T, ValueRange &Given) {
  auto Take = [&] { return std::exchange(Given, Given.drop_front()).front(); };
  Value First = Take();
  if (isa<BytesType>(T)) {
    Value Length = E.resize(Take(), WordBits);
    E.require(E.cmp(Comparison::ule, Length, MaxSize),
              BuiltinError::ValueError);
    return {First, Length};
  }
  if (T.isInteger(1))
    return {E.cmp(Comparison::ne, First, 0)};
  if (!isIntegral(T))
    return {First};
  if (getPassing(T) == Passing::Address)
    return {E.load(First, 8 * getSize(T))};
  Value Word = E.resize(First, WordBits, T.isSignedInteger());
  if (auto Enum = dyn_cast<EnumType>(T))
    E.require(E.cmp(Comparison::ult, Word, int64_t(Enum.getVariants().size())),
              BuiltinError::ValueError);
  return {Word};
}

void FunctionLowering::enterExport(func::FuncOp Into) {
  if (E.Shared.UsesHeap.contains(Kernel.getSymNameAttr())) {
    Heap = E.allocate(HeapHeaderSize + HeapSize);
    E.store(Heap, E.constant(0));
  }
  for (BlockArgument Parameter : Kernel.getArguments()) {
    if (isChanged(Kernel, Parameter.getArgNumber()))
      Into.setArgAttr(Into.getNumArguments() - ResultAddresses.size(),
                      LLVM::LLVMDialect::getNoAliasAttrName(), E.getUnitAttr());
    Values Received = receiveFromC(Parameter.getType(), ResultAddresses);
    ValueRange Parts = Received;
    bind(Parameter, Parts);
  }
}

void FunctionLowering::leaveExport(ReturnOp Return) {
  auto Next = ResultAddresses.begin();
  for (OpOperand &Use : Return->getOpOperands()) {
    Value To = *Next++;
    Type T = Use.get().getType();
    if (auto Ref = dyn_cast<RefType>(T)) {
      E.copy(To, get(Use.get()), E.constant(getSize(Ref.getPointee())),
             /*MayOverlap=*/true);
    } else if (isa<BytesType>(T)) {
      Value Size = *Next++;
      Value Room = E.load(Size, E.Shared.Options.PointerBits);
      Value Length = getLength(Use).Bits;
      E.store(Size, E.toSize(Length));
      E.require(E.cmp(Comparison::ule, Length, E.resize(Room, WordBits)),
                BuiltinError::ReturnDataTooLarge);
      E.copy(To, get(Use.get()), Length, /*MayOverlap=*/true);
    } else {
      E.store(To, isScalar(T) ? getStored(Use) : get(Use.get()));
    }
  }
  E.leave(E.constant(0));
}

Value FunctionLowering::takeFromHeap(Value Size) {
  Value Used = E.load(Heap, WordBits);
  Value Total = E.add(Used, Size);
  E.require(E.cmp(Comparison::ule, Total, HeapSize), BuiltinError::MemoryError);
  E.store(Heap, Total);
  return E.offset(Heap, E.add(Used, E.constant(HeapHeaderSize)));
}

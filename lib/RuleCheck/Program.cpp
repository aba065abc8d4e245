//===- Program.cpp - The entry point around a rule's probes ---------------===//

#include "Program.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::LLVM;

/// Where the input region holds the first account's length and its data.
constexpr int64_t LengthOffset = 88, DataOffset = 96;

void sbf::check::addEntrypoint(ModuleOp Module, ArrayRef<Callable> Probes) {
  auto Build =
      ImplicitLocOpBuilder::atBlockEnd(Module.getLoc(), Module.getBody());
  Type Word = Build.getI64Type();
  Type Pointer = LLVMPointerType::get(Module.getContext());
  auto Entry = LLVMFuncOp::create(
      Build, "entrypoint", LLVMFunctionType::get(Word, {Pointer, Pointer}));
  auto Constant = [&](int64_t Number) -> Value {
    return ConstantOp::create(Build, Word, Number);
  };
  auto Advance = [&](Value Address, Value Bytes) -> Value {
    return GEPOp::create(Build, Pointer, Build.getI8Type(), Address, Bytes);
  };

  Build.setInsertionPointToStart(Entry.addEntryBlock(Build));
  Value Input = Entry.getArgument(0);
  Value Chosen = LoadOp::create(Build, Word, Entry.getArgument(1));
  Value First = Advance(Input, Constant(DataOffset));
  Value End =
      Advance(First, LoadOp::create(Build, Word,
                                    Advance(Input, Constant(LengthOffset))));
  for (const Callable &Probe : Probes) {
    Block *Loop = Entry.addBlock(), *Next = Entry.addBlock();
    Value Record = Loop->addArgument(Pointer, Module.getLoc());
    Value IsChosen = ICmpOp::create(Build, ICmpPredicate::eq, Chosen,
                                    Constant(Probe.Number));
    CondBrOp::create(Build, IsChosen, Loop, First, Next, ValueRange());

    Build.setInsertionPointToStart(Loop);
    CallOp::create(Build, TypeRange(), Probe.Name, Record);
    Value After = Advance(Record, Constant(Probe.RecordSize));
    CondBrOp::create(Build,
                     ICmpOp::create(Build, ICmpPredicate::ult, After, End),
                     Loop, After, Next, ValueRange());
    Build.setInsertionPointToStart(Next);
  }
  ReturnOp::create(Build, Constant(0));
}

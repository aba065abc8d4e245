//===- Thunks.cpp - One signature through which to call any export --------===//
//
// A batch's loop has no exit but its end, and no store that depends on success,
// so that LLVM can vectorise it with the kernel's checks in it. The caller
// finds the item that failed by running a part again.
//
//===----------------------------------------------------------------------===//

#include "Native/Thunks.h"

#include "PrepareBatch.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using namespace sbf;

static Value *callExport(IRBuilder<> &Build, Function &Export,
                         ArrayRef<Value *> Addresses) {
  SmallVector<Value *> Arguments;
  for (auto [Parameter, Address] : zip_equal(Export.args(), Addresses)) {
    Arguments.push_back(Address);
    if (Parameter.getType()->isPointerTy())
      continue;
    LoadInst *Item =
        Build.CreateAlignedLoad(Parameter.getType(), Address, Align(1));
    Item->setMetadata(ItemLoad, MDNode::get(Build.getContext(), {}));
    Arguments.back() = Item;
  }
  return Build.CreateTrunc(Build.CreateCall(&Export, Arguments),
                           Build.getInt32Ty());
}

/// Takes the slots, then their strides, and then a count that is not 0.
static Function *createLoop(Function &Export,
                            ArrayRef<ThunkOptions::Slot> Slots) {
  LLVMContext &Context = Export.getContext();
  IRBuilder<> Build(Context);
  SmallVector<Type *> Parameters(Slots.size(), Build.getPtrTy());
  Parameters.append(Slots.size() + 1, Build.getInt64Ty());
  Function *Loop = Function::Create(
      FunctionType::get(Build.getInt32Ty(), Parameters, false),
      Function::InternalLinkage, "sbf.batch", Export.getParent());
  auto *Entry = BasicBlock::Create(Context, "", Loop);
  auto *Body = BasicBlock::Create(Context, "", Loop);
  auto *Exit = BasicBlock::Create(Context, "", Loop);
  Build.SetInsertPoint(Body);
  PHINode *Index = Build.CreatePHI(Build.getInt64Ty(), 2);
  PHINode *Before = Build.CreatePHI(Build.getInt32Ty(), 2);

  IRBuilder<> AtEntry(Entry);
  SmallVector<Value *> Items, Passed;
  for (auto [Position, Slot] : enumerate(Slots)) {
    Value *Stride = Loop->getArg(Slots.size() + Position);
    if (Slot.Stride)
      Stride = Build.getInt64(*Slot.Stride);
    Items.push_back(Build.CreateInBoundsPtrAdd(
        Loop->getArg(Position), Build.CreateNSWMul(Index, Stride)));
    Passed.push_back(Items.back());
    if (!Slot.ResultSize)
      continue;
    Loop->addParamAttr(Position, Attribute::NoAlias);
    // No vector holds more.
    constexpr uint64_t LargestInRegisters = 8;
    if (*Slot.ResultSize > LargestInRegisters)
      continue;
    Passed.back() = AtEntry.CreateAlloca(Build.getInt64Ty());
    Build.CreateMemSet(Passed.back(), Build.getInt8(0), *Slot.ResultSize,
                       Align(1));
  }
  AtEntry.CreateBr(Body);

  Value *Codes = Build.CreateOr(Before, callExport(Build, Export, Passed));
  for (auto [Slot, Item, Result] : zip(Slots, Items, Passed))
    if (Item != Result)
      Build.CreateMemCpy(Item, Align(1), Result, Align(1), *Slot.ResultSize);
  Value *Next = Build.CreateNSWAdd(Index, Build.getInt64(1));
  Instruction *Again = Build.CreateCondBr(
      Build.CreateICmpEQ(Next, Loop->getArg(2 * Slots.size())), Exit, Body);
  // Copies of a body that is not vectorised would only take time to compile.
  Again->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          Context, nullptr, {},
          MDNode::get(
              Context,
              MDString::get(Context, "llvm.loop.unroll.runtime.disable"))));
  Index->addIncoming(Build.getInt64(0), Entry);
  Index->addIncoming(Next, Body);
  Before->addIncoming(Build.getInt32(0), Entry);
  Before->addIncoming(Codes, Body);
  Build.SetInsertPoint(Exit);
  Build.CreateRet(Codes);
  return Loop;
}

/// Gives `Added` the position of `Export`, which keeps that of inlined code.
static void locate(Function &Added, const Function &Export) {
  DISubprogram *Model = Export.getSubprogram();
  if (!Model)
    return;
  DISubprogram *Scope = MDNode::replaceWithDistinct(Model->clone());
  Added.setSubprogram(Scope);
  for (Instruction &Step : instructions(Added))
    Step.setDebugLoc(
        DILocation::get(Added.getContext(), Scope->getLine(), 1, Scope));
}

void sbf::addThunk(Module &M, const ThunkOptions &Options) {
  Function &Export = *M.getFunction(Options.Export);
  IRBuilder<> Build(M.getContext());
  Function *Entry = Function::Create(
      FunctionType::get(
          Build.getInt32Ty(),
          {Build.getPtrTy(), Build.getPtrTy(), Build.getInt64Ty()}, false),
      Function::ExternalLinkage, ThunkSymbol, M);
  Build.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Entry));
  SmallVector<Value *> Arguments;
  auto LoadAll = [&](Value *Table, Type *Each) {
    for (size_t Position = 0; Position != Export.arg_size(); ++Position)
      Arguments.push_back(Build.CreateLoad(
          Each, Build.CreateConstGEP1_64(Each, Table, Position)));
  };
  LoadAll(Entry->getArg(0), Build.getPtrTy());
  if (Options.Batch) {
    LoadAll(Entry->getArg(1), Build.getInt64Ty());
    Arguments.push_back(Entry->getArg(2));
    Function *Loop = createLoop(Export, *Options.Batch);
    locate(*Loop, Export);
    Build.CreateRet(Build.CreateCall(Loop, Arguments));
  } else {
    Build.CreateRet(callExport(Build, Export, Arguments));
  }
  locate(*Entry, Export);
  internalizeModule(
      M, [&](const GlobalValue &Global) { return &Global == Entry; });
}

uint64_t sbf::measureFrames(const Module &M) {
  uint64_t Total = 0;
  for (const Function &F : M)
    for (const Instruction &Step : instructions(F))
      if (const auto *Slot = dyn_cast<AllocaInst>(&Step))
        Total += Slot->getAllocationSize(M.getDataLayout())
                     .value_or(TypeSize::getZero())
                     .getKnownMinValue();
  return Total;
}

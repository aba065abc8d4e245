//===- Panics.cpp - Make the code that reports a panic small --------------===//
//
// One `unwrap` brings in the `Debug` code of its error, and all that that uses.
// A panic costs the whole budget however few instructions it takes, so only the
// size of this code matters.
//
//===----------------------------------------------------------------------===//

#include "Panics.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static void forceInlining(Function &F) {
  F.removeFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::AlwaysInline);
  for (User *Use : F.users())
    if (auto *Call = dyn_cast<CallBase>(Use))
      Call->removeFnAttr(Attribute::NoInline);
}

// A message's arguments reach the handler through memory, with a pointer to the
// function that formats each. Once it is inlined they are dead stores.
void sbf::rust::exposeQuietHandler(Function &Handler) {
  constexpr unsigned MaxInstructions = 400;
  SetVector<Function *> Chain;
  Chain.insert(&Handler);
  unsigned Size = 0;
  for (size_t Next = 0; Next != Chain.size(); ++Next) {
    Size += Chain[Next]->getInstructionCount();
    for (Instruction &Step : instructions(*Chain[Next])) {
      auto *Call = dyn_cast<CallBase>(&Step);
      if (!Call)
        continue;
      Function *Callee = Call->getCalledFunction();
      if (Call->isIndirectCall() || Callee == &Handler ||
          Size > MaxInstructions)
        return;
      if (Callee && !Callee->isDeclaration())
        Chain.insert(Callee);
    }
  }
  for (User *Use : Handler.users())
    if (auto *Call = dyn_cast<CallBase>(Use))
      Chain.insert(Call->getFunction());
  for (Function *F : Chain)
    forceInlining(*F);
}

/// The blocks from which `F` cannot return. A loop counts as returning.
static SmallPtrSet<const BasicBlock *, 16> findDoomedBlocks(Function &F) {
  SmallPtrSet<const BasicBlock *, 16> Doomed;
  for (BasicBlock *Block : post_order(&F))
    if (!isa<ReturnInst>(Block->getTerminator()) &&
        all_of(successors(Block),
               [&](BasicBlock *Next) { return Doomed.contains(Next); }))
      Doomed.insert(Block);
  return Doomed;
}

void sbf::rust::shrinkDoomedFunctions(Module &M) {
  SetVector<Constant *> Useful;
  auto AddOperands = [&](User &From) {
    for (Value *Operand : From.operand_values())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Useful.insert(cast<Constant>(Operand));
  };
  for (GlobalValue &Global : M.global_values())
    if (!Global.hasLocalLinkage())
      Useful.insert(&Global);
  for (size_t Next = 0; Next != Useful.size(); ++Next) {
    auto *F = dyn_cast<Function>(Useful[Next]);
    if (!F || F->isDeclaration()) {
      AddOperands(*Useful[Next]);
      continue;
    }
    auto Doomed = findDoomedBlocks(*F);
    for (Instruction &Step : instructions(*F))
      if (!Doomed.contains(Step.getParent()))
        AddOperands(Step);
  }
  for (Function &F : M)
    if (!Useful.contains(&F) && !F.hasOptNone()) {
      F.addFnAttr(Attribute::OptimizeForSize);
      F.addFnAttr(Attribute::MinSize);
    }
}

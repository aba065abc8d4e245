//===- SBFNumberLabels.cpp - Turns computed gotos into switches -----------===//
//
// The machine has no indirect jump, so the address of a label is its number.
// LLVM's own expansion leaves the addresses that no indirectbr can reach.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"

using namespace llvm;

namespace {

struct SBFNumberLabels : ModulePass {
  static inline char ID = 0;
  SBFNumberLabels() : ModulePass(ID) {}
  bool runOnModule(Module &M) override;
};

using LabelNumbers = DenseMap<BasicBlock *, ConstantInt *>;

} // namespace

static void replaceWithSwitch(IndirectBrInst &Jump,
                              const LabelNumbers &Numbers) {
  auto *Invalid = BasicBlock::Create(Jump.getContext(), "", Jump.getFunction());
  IRBuilder<>(Invalid).CreateUnreachable();
  IRBuilder<> B(&Jump);
  SwitchInst *Switch = B.CreateSwitch(
      B.CreatePtrToInt(Jump.getAddress(), B.getInt64Ty()), Invalid);
  SmallPtrSet<BasicBlock *, 16> Seen;
  for (BasicBlock *Label : Jump.successors()) {
    if (Numbers.contains(Label) && Seen.insert(Label).second)
      Switch->addCase(Numbers.at(Label), Label);
    else
      Label->removePredecessor(Jump.getParent());
  }
  Jump.eraseFromParent();
}

bool SBFNumberLabels::runOnModule(Module &M) {
  LabelNumbers Numbers;
  SmallVector<IndirectBrInst *> Jumps;
  for (Function &F : M) {
    for (BasicBlock &Block : F) {
      if (auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator()))
        Jumps.push_back(Jump);
      BlockAddress *Address = BlockAddress::lookup(&Block);
      if (!Address)
        continue;
      // From 1, since no address is null.
      auto *Number = ConstantInt::get(Type::getInt64Ty(M.getContext()),
                                      Numbers.size() + 1);
      Numbers[&Block] = Number;
      Address->replaceAllUsesWith(
          ConstantExpr::getIntToPtr(Number, Address->getType()));
      Address->destroyConstant();
    }
  }
  for (IndirectBrInst *Jump : Jumps)
    replaceWithSwitch(*Jump, Numbers);
  return true;
}

SBF_DEFINE_PASS(SBFNumberLabels, "sbf-number-labels", "SBF numbering of labels")

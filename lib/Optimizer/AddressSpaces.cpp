//===- AddressSpaces.cpp - One address space for a borrowed GPU target ----===//
//
// For the target that Rust borrows, rustc puts locals and globals in address
// spaces of their own, and casts each address to the default one at once.
// Expects: unoptimised code, in which casts and lifetime markers are the only
// uses of such an address.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static void flatten(AllocaInst &Slot) {
  Module &M = *Slot.getModule();
  Slot.mutateType(PointerType::getUnqual(M.getContext()));
  for (User *Use : to_vector(Slot.users())) {
    if (auto *Cast = dyn_cast<AddrSpaceCastInst>(Use)) {
      Cast->replaceAllUsesWith(&Slot);
      Cast->eraseFromParent();
    } else if (auto *Marker = dyn_cast<LifetimeIntrinsic>(Use)) {
      Marker->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          &M, Marker->getIntrinsicID(), Slot.getType()));
    }
  }
}

static void flatten(GlobalVariable &Old) {
  auto *New = new GlobalVariable(
      *Old.getParent(), Old.getValueType(), Old.isConstant(), Old.getLinkage(),
      Old.hasInitializer() ? Old.getInitializer() : nullptr, "", &Old,
      Old.getThreadLocalMode(), /*AddressSpace=*/0);
  New->copyAttributesFrom(&Old);
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  // The casts back to the default space fold away.
  Old.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(New, Old.getType()));
  Old.eraseFromParent();
}

void sbf::flattenAddressSpaces(Module &M) {
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    if (Global.getAddressSpace())
      flatten(Global);
  for (Function &F : M) {
    // It says that threads run in step, and holds back jump threading.
    F.setNotConvergent();
    for (Instruction &I : instructions(F)) {
      if (auto *Slot = dyn_cast<AllocaInst>(&I);
          Slot && Slot->getAddressSpace())
        flatten(*Slot);
      else if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setNotConvergent();
    }
  }
}

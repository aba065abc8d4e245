//===- AddressSpaces.cpp - One address space for a borrowed GPU target ----===//
//
// For the target that Rust borrows, rustc puts locals and globals in address
// spaces of their own, and casts each address to the default one at once.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// Fails for optimised code, which works on the address before it is cast.
static bool flatten(AllocaInst &Slot) {
  if (!all_of(Slot.users(), [](User *Use) {
        return isa<LifetimeIntrinsic>(Use) ||
               (isa<AddrSpaceCastInst>(Use) &&
                Use->getType()->getPointerAddressSpace() == 0);
      }))
    return false;
  Module &M = *Slot.getModule();
  Slot.mutateType(PointerType::getUnqual(M.getContext()));
  for (User *Use : to_vector(Slot.users())) {
    if (auto *Cast = dyn_cast<AddrSpaceCastInst>(Use)) {
      Cast->replaceAllUsesWith(&Slot);
      Cast->eraseFromParent();
    } else {
      auto *Marker = cast<LifetimeIntrinsic>(Use);
      Marker->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          &M, Marker->getIntrinsicID(), Slot.getType()));
    }
  }
  return true;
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

Error sbf::flattenAddressSpaces(Module &M) {
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    if (Global.getAddressSpace())
      flatten(Global);
  for (Function &F : M) {
    // It says that threads run in step, and holds back jump threading.
    F.setNotConvergent();
    for (Instruction &I : instructions(F)) {
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setNotConvergent();
      auto *Slot = dyn_cast<AllocaInst>(&I);
      if (Slot && Slot->getAddressSpace() && !flatten(*Slot))
        return createStringError("'" + F.getName() +
                                 "' has been optimised for a GPU; compile it "
                                 "without LLVM's passes");
    }
  }
  return Error::success();
}

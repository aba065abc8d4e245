//===- Switches.cpp - Switches on wide integers ---------------------------===//

#include "LLVMBridge/Switches.h"

using namespace mlir;

void sbf::expandSwitch(LLVM::SwitchOp Switch) {
  ImplicitLocOpBuilder Build(Switch.getLoc(), Switch);
  Value Tested = Switch.getValue();
  for (auto [Index, Target] : llvm::enumerate(Switch.getCaseDestinations())) {
    Value Case = LLVM::ConstantOp::create(
        Build, Tested.getType(),
        Switch.getCaseValuesAttr().getValues<APInt>()[Index]);
    Value Equal =
        LLVM::ICmpOp::create(Build, LLVM::ICmpPredicate::eq, Tested, Case);
    Block *Here = Switch->getBlock();
    Block *Next = Here->splitBlock(Switch);
    Build.setInsertionPointToEnd(Here);
    LLVM::CondBrOp::create(Build, Equal, Target, Switch.getCaseOperands(Index),
                           Next, ValueRange());
    Build.setInsertionPoint(Switch);
  }
  LLVM::BrOp::create(Build, Switch.getDefaultOperands(),
                     Switch.getDefaultDestination());
  Switch.erase();
}

void sbf::expandWideSwitches(Operation *Root) {
  SmallVector<LLVM::SwitchOp> Wide;
  Root->walk([&](LLVM::SwitchOp Switch) {
    DenseIntElementsAttr Cases = Switch.getCaseValuesAttr();
    if (Cases && Cases.getElementType().getIntOrFloatBitWidth() > 64 &&
        !llvm::all_of(Cases, [](const APInt &Case) { return Case.isIntN(63); }))
      Wide.push_back(Switch);
  });
  llvm::for_each(Wide, expandSwitch);
}

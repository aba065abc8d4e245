//===- PrintRanges.cpp - Shows what the analyses found --------------------===//

#include "Dialect/Kernel/Analysis/DemandedBits.h"
#include "Dialect/Kernel/Transforms/Passes.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_PRINTRANGESPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

namespace {
struct PrintRanges : kernel::impl::PrintRangesPassBase<PrintRanges> {
  void runOnOperation() override {
    if (failed(RangeAnalysis::checkInput(getOperation())))
      return signalPassFailure();
    RangeAnalysis Ranges(getOperation());
    DemandedBits Demands(Ranges);
    auto Report = [&](Value V) {
      auto Name = dyn_cast<NameLoc>(V.getLoc());
      if (!Name || !isa<IntType>(V.getType()) || V.getDefiningOp<ConstantOp>())
        return;
      std::string Text;
      llvm::raw_string_ostream(Text)
          << Name.getName().getValue() << ": " << Ranges.getRange(V) << " in "
          << Demands.getWidth(V) << " bits";
      emitRemark(Name.getChildLoc(), Text);
    };
    for (Block *B : Ranges.getBlocks()) {
      llvm::for_each(B->getArguments(), Report);
      for (Operation &Op : *B)
        llvm::for_each(Op.getResults(), Report);
    }
    markAllAnalysesPreserved();
  }
};
} // namespace

//===- Coverage.cpp - The lines that a build counts -----------------------===//
//
// The Python front end counts statements itself. For C only positions are left,
// so a counter goes wherever control comes to a line from another.
//
//===----------------------------------------------------------------------===//

#include "Coverage.h"

#include "Dialect/SBF/IR/SBFOps.h"
#include "Driver/Pipelines.h"
#include "Support/Resources.h"

namespace sbf {
#define GEN_PASS_DEF_COUNTLINESPASS
#include "Driver/Passes.h.inc"
} // namespace sbf

using namespace mlir;
using namespace sbf;

using Line = std::pair<StringAttr, unsigned>;

/// Line 0 if `Op` is no part of a statement.
static Line getLine(Operation &Op) {
  auto Position = Op.getLoc()->findInstanceOf<FileLineColRange>();
  if (!Position || Op.hasTrait<OpTrait::ConstantLike>() ||
      isa<LLVM::AllocaOp, LLVM::LifetimeStartOp, LLVM::LifetimeEndOp,
          LLVM::DbgDeclareOp, LLVM::DbgValueOp, LLVM::UnreachableOp>(Op))
    return {};
  return {Position.getFilename(), Position.getStartLine()};
}

static Line getLastLine(Block *B) {
  for (Operation &Op : llvm::reverse(*B))
    if (Line Last = getLine(Op); Last.second)
      return Last;
  return {};
}

static void countLines(Block &B, StringRef OwnHeaders) {
  DenseSet<Line> Entered;
  if (auto Before = llvm::map_to_vector(B.getPredecessors(), getLastLine);
      !Before.empty() && llvm::all_equal(Before))
    Entered.insert(Before.front());
  for (Operation &Op : B) {
    auto [File, Number] = getLine(Op);
    // Nothing may come between a tail call and its return.
    auto Call = dyn_cast_if_present<LLVM::CallOp>(Op.getPrevNode());
    if (!Number || File.getValue().starts_with(OwnHeaders) ||
        (Call && Call.getTailCallKind() == LLVM::TailCallKind::MustTail) ||
        !Entered.insert({File, Number}).second)
      continue;
    OpBuilder Builder(&Op);
    CountOp::create(Builder, Op.getLoc(), File.getValue(), Number);
  }
}

namespace {
struct CountLinesPass : sbf::impl::CountLinesPassBase<CountLinesPass> {
  void runOnOperation() override {
    std::string OwnHeaders = getResourcePath("");
    for (auto Function : getOperation().getOps<LLVM::LLVMFuncOp>()) {
      // A function that claimed to have no effects has some now.
      Function.removeMemoryEffectsAttr();
      Function.walk([](LLVM::CallOp Call) { Call.removeMemoryEffectsAttr(); });
      ArrayAttr Marks = Function.getPassthroughAttr();
      if (Marks &&
          llvm::is_contained(Marks, StringAttr::get(&getContext(), "naked")))
        continue;
      for (Block &B : Function.getBody())
        countLines(B, OwnHeaders);
    }
  }
};
} // namespace

void sbf::appendCounters(ModuleOp Module, std::vector<Counter> &Counters) {
  Module.walk([&](CountOp Count) {
    Counters.emplace_back(Count.getFileKey(), Count.getFile(), Count.getLine());
  });
}

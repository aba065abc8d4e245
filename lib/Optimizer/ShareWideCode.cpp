//===- ShareWideCode.cpp - Keep one copy of long arithmetic ---------------===//

#include "ShareWideCode.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

PreservedAnalyses
sbf::ShareWideCodePass::run(Function &F, FunctionAnalysisManager &Analyses) {
  // About twice the cost of `a * b // c` on words.
  constexpr unsigned LongestInlined = 160;
  if (!F.hasNUsesOrMore(2) || F.hasFnAttribute(Attribute::AlwaysInline))
    return PreservedAnalyses::all();
  auto &Costs = Analyses.getResult<TargetIRAnalysis>(F);
  InstructionCost Length = 0;
  for (Instruction &I : instructions(F))
    if (isa<BinaryOperator>(I) && I.getType()->getScalarSizeInBits() > 64)
      Length += Costs.getInstructionCost(&I, TargetTransformInfo::TCK_CodeSize);
  if (Length > LongestInlined)
    F.addFnAttr(Attribute::NoInline);
  return PreservedAnalyses::all();
}

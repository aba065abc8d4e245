//===- CallChains.cpp - Inline long chains of calls at once ---------------===//

#include "CallChains.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

/// Shorter chains are left to LLVM, which weighs each call.
constexpr unsigned LongestChain = 16;

static CallBase *getOnlyCall(Function &F) {
  if (F.isDeclaration() || !F.hasLocalLinkage() || !F.hasOneUse() ||
      F.hasFnAttribute(Attribute::NoInline))
    return nullptr;
  auto *Call = dyn_cast<CallBase>(F.user_back());
  return Call && Call->getCalledFunction() == &F && !Call->isNoInline()
             ? Call
             : nullptr;
}

/// The upper links of each long chain, callees first.
static std::vector<Function *> findUpperLinks(Module &M) {
  CallGraph Graph(M);
  DenseMap<Function *, unsigned> LinksBelow;
  std::vector<Function *> Links;
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group) {
    Function *F = Group->front()->getFunction();
    CallBase *Call = F && !Group.hasCycle() ? getOnlyCall(*F) : nullptr;
    if (!Call)
      continue;
    unsigned Below = LinksBelow.lookup(F);
    unsigned &Above = LinksBelow[Call->getCaller()];
    Above = std::max(Above, Below + 1);
    if (Below >= LongestChain && isInlineViable(*F).isSuccess())
      Links.push_back(F);
  }
  return Links;
}

PreservedAnalyses sbf::FlattenCallChainsPass::run(Module &M,
                                                  ModuleAnalysisManager &) {
  std::vector<Function *> Links = findUpperLinks(M);
  for (Function *F : reverse(Links)) {
    InlineFunctionInfo Info;
    if (InlineFunction(*getOnlyCall(*F), Info, /*MergeAttributes=*/true)
            .isSuccess())
      F->eraseFromParent();
  }
  return Links.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

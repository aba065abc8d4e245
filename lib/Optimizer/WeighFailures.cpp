//===- WeighFailures.cpp - Expect a program to succeed --------------------===//

#include "WeighFailures.h"

#include "Optimizer/Optimizer.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace sbf;

static constexpr uint32_t OddsOfSuccess = 2000;

/// The code in a function's result: the result itself, or its first field.
static Value *getCode(Value *Result) {
  if (Result && Result->getType()->isStructTy() &&
      Result->getType()->getStructNumElements())
    if (Value *Field = FindInsertedValue(Result, 0))
      return Field;
  return Result;
}

static bool isError(Value *Result) {
  auto *Code = dyn_cast_if_present<ConstantInt>(getCode(Result));
  return Code && !Code->isZero();
}

static bool hasOdds(const Instruction &Branch) {
  SmallVector<uint32_t> Weights;
  return extractBranchWeights(Branch, Weights) && !all_equal(Weights);
}

/// Tests for one constant are left out, as a chain of them becomes a switch.
static bool isPlainChoice(Instruction &End) {
  CmpPredicate Relation;
  Value *Test;
  return match(&End, m_Br(m_Value(Test), m_BasicBlock(), m_BasicBlock())) &&
         !(match(Test, m_ICmp(Relation, m_Value(), m_Constant())) &&
           ICmpInst::isEquality(Relation));
}

static bool isColdCall(const Instruction &I) {
  return isa<CallInst>(I) && cast<CallInst>(I).hasFnAttr(Attribute::Cold);
}

/// The functions whose result may become the program's.
static SetVector<Function *> findCodeSources(Function &Entry) {
  SetVector<Value *> Sources;
  Sources.insert(&Entry);
  SetVector<Function *> Functions;
  for (unsigned Next = 0; Next != Sources.size(); ++Next) {
    Value *Source = getCode(Sources[Next]), *Inner;
    if (auto *F = dyn_cast<Function>(Source)) {
      Functions.insert(F);
      for (BasicBlock &Block : *F)
        if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
            Return && Return->getReturnValue())
          Sources.insert(Return->getReturnValue());
    } else if (auto *Phi = dyn_cast<PHINode>(Source)) {
      Sources.insert_range(Phi->incoming_values());
    } else if (auto *Call = dyn_cast<CallInst>(Source)) {
      Sources.insert(Call->getCalledOperand());
    } else if (match(Source, m_CombineOr(m_ZExtOrSExt(m_Value(Inner)),
                                         m_ExtractValue<0>(m_Value(Inner))))) {
      Sources.insert(Inner);
    }
  }
  return Functions;
}

namespace {

class Weigher {
public:
  bool run(Function &F, const LoopInfo &Loops);

private:
  Value *getResultAlong(BasicBlock *From, BasicBlock *To);
  bool fails(BasicBlock *From, BasicBlock *To) {
    return Failing.contains(To) || isError(getResultAlong(From, To));
  }

  /// What the function returns once it has reached a block, if that is settled.
  DenseMap<BasicBlock *, Value *> Results;
  SmallPtrSet<BasicBlock *, 16> Failing;
};

} // namespace

Value *Weigher::getResultAlong(BasicBlock *From, BasicBlock *To) {
  Value *Result = Results.lookup(To);
  return Result ? getCode(Result)->DoPHITranslation(To, From) : nullptr;
}

bool Weigher::run(Function &F, const LoopInfo &Loops) {
  bool Changed = false;
  // A loop is taken not to fail, since its back edge is seen first.
  for (BasicBlock *Block : post_order(&F)) {
    Instruction *End = Block->getTerminator();
    if (auto *Return = dyn_cast<ReturnInst>(End))
      Results[Block] = Return->getReturnValue();
    else if (BasicBlock *Only = Block->getUniqueSuccessor())
      Results[Block] = getResultAlong(Block, Only);

    SmallVector<uint32_t> Weights;
    for (BasicBlock *Next : successors(Block))
      Weights.push_back(fails(Block, Next) ? 1 : OddsOfSuccess);
    if (any_of(*Block, isColdCall) ||
        (isa<ReturnInst>(End) ? isError(Results[Block])
                              : !is_contained(Weights, OddsOfSuccess))) {
      Failing.insert(Block);
      continue;
    }
    // Even odds are stated too. Otherwise jump threading lends a branch the
    // odds of the default of a switch behind it.
    bool IsEven = !is_contained(Weights, 1U);
    if (hasOdds(*End) ||
        (IsEven && (!isPlainChoice(*End) || Loops.getLoopFor(Block))))
      continue;
    setBranchWeights(*End, Weights, /*IsExpected=*/false);
    Changed = true;
  }
  return Changed;
}

PreservedAnalyses WeighFailuresPass::run(Module &M,
                                         ModuleAnalysisManager &Analyses) {
  FunctionAnalysisManager &Functions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = false;
  if (Function *Entry = M.getFunction(EntrySymbol))
    for (Function *F : findCodeSources(*Entry))
      Changed |= !F->isDeclaration() &&
                 Weigher().run(*F, Functions.getResult<LoopAnalysis>(*F));
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

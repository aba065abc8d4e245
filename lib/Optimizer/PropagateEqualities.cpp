//===- PropagateEqualities.cpp - Use what a check has settled -------------===//

#include "PropagateEqualities.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

// These keep the work for each check constant.
constexpr unsigned MaxUses = 32, MaxValues = 16;

namespace {

class Propagator {
public:
  explicit Propagator(Function &F, DominatorTree &Dominators)
      : Layout(F.getDataLayout()), Dominators(Dominators) {}

  /// `Checked` is `Known` wherever `Edge` leads.
  void propagate(Value *Checked, Constant *Known, const BasicBlockEdge &Edge);

  bool Changed = false;

private:
  Constant *fold(Instruction &User, Value *Operand, Constant *Known);
  void splitAddress(GetElementPtrInst &Address, Constant *Offset,
                    const BasicBlockEdge &Edge);

  const DataLayout &Layout;
  DominatorTree &Dominators;
};

} // namespace

Constant *Propagator::fold(Instruction &User, Value *Operand, Constant *Known) {
  if (!isa<BinaryOperator, CastInst>(User) || !User.getType()->isIntegerTy())
    return nullptr;
  SmallVector<Constant *, 2> Operands;
  for (Value *Own : User.operand_values())
    if (!Operands.emplace_back(Own == Operand ? Known
                                              : dyn_cast<ConstantInt>(Own)))
      return nullptr;
  return dyn_cast_if_present<ConstantInt>(
      ConstantFoldInstOperands(&User, Operands, Layout));
}

/// Gives the uses past `Edge` an address of their own, with a constant index.
void Propagator::splitAddress(GetElementPtrInst &Address, Constant *Offset,
                              const BasicBlockEdge &Edge) {
  if (Address.hasNUsesOrMore(8 * MaxUses) ||
      !Dominators.dominates(&Address, Edge.getStart()->getTerminator()))
    return;
  Instruction *Copy = Address.clone();
  Copy->setOperand(1, Offset);
  Copy->insertAfter(&Address);
  if (replaceDominatedUsesWith(&Address, Copy, Dominators, Edge))
    Changed = true;
  else
    Copy->eraseFromParent();
}

void Propagator::propagate(Value *Checked, Constant *Known,
                           const BasicBlockEdge &Edge) {
  SmallVector<std::pair<Value *, Constant *>, MaxValues> Settled = {
      {Checked, Known}};
  for (unsigned Next = 0; Next != Settled.size(); ++Next) {
    auto [Operand, Constant] = Settled[Next];
    if (isa<llvm::Constant>(Operand) || Operand->hasNUsesOrMore(MaxUses))
      continue;
    for (User *Candidate : to_vector(Operand->users())) {
      auto &User = cast<Instruction>(*Candidate);
      if (auto *Address = dyn_cast<GetElementPtrInst>(&User);
          Address && Address->getNumIndices() == 1)
        splitAddress(*Address, Constant, Edge);
      else if (llvm::Constant *Result = fold(User, Operand, Constant);
               Result && Settled.size() < MaxValues)
        Settled.emplace_back(&User, Result);
    }
    Changed |=
        replaceDominatedUsesWith(Operand, Constant, Dominators, Edge) != 0;
  }
}

PreservedAnalyses
sbf::PropagateEqualitiesPass::run(Function &F,
                                  FunctionAnalysisManager &Analyses) {
  Propagator Work(F, Analyses.getResult<DominatorTreeAnalysis>(F));
  for (BasicBlock &Block : F) {
    CmpPredicate Relation;
    Value *Checked;
    ConstantInt *Known;
    BasicBlock *IfTrue, *IfFalse;
    if (match(Block.getTerminator(),
              m_Br(m_ICmp(Relation, m_Value(Checked), m_ConstantInt(Known)),
                   IfTrue, IfFalse)) &&
        ICmpInst::isEquality(Relation) && IfTrue != IfFalse)
      Work.propagate(
          Checked, Known,
          {&Block, Relation == ICmpInst::ICMP_EQ ? IfTrue : IfFalse});
    else if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator()))
      for (auto Case : Switch->cases())
        if (Case.getCaseSuccessor()->getSinglePredecessor())
          Work.propagate(Switch->getCondition(), Case.getCaseValue(),
                         {&Block, Case.getCaseSuccessor()});
  }
  return Work.Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                      : PreservedAnalyses::all();
}

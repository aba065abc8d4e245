//===- SBFShapeComparisons.cpp - Restates tests in their cheapest form ----===//
//
// The optimiser prefers arithmetic to branches and narrow types to wide ones.
// Here a jump costs what an addition does, and needs no register.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFTargetMachine.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

// This keeps the search among phis linear.
static constexpr unsigned MaxJoined = 16;

namespace {

struct SBFShapeComparisons : FunctionPass {
  static inline char ID = 0;
  SBFShapeComparisons() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
    Usage.setPreservesCFG();
  }
  bool runOnFunction(Function &F) override;
};

} // namespace

/// Tests whether `X` is in `Range`, by comparing it with immediates.
static Value *testRange(Value *X, const ConstantRange &Range, ICmpInst &Old,
                        IRBuilder<> &B) {
  auto IsImmediate = [](const APInt &Value) { return Value.isSignedIntN(32); };
  CmpInst::Predicate Predicate;
  APInt Limit;
  if (Range.getEquivalentICmp(Predicate, Limit) &&
      (!CmpInst::isSigned(Predicate) || Limit.getBitWidth() >= 32))
    return IsImmediate(Limit) ? B.CreateICmp(Predicate, X, B.getInt(Limit))
                              : nullptr;
  // With more users, the two results would be kept as values.
  if (!Old.hasOneUse() || !IsImmediate(Range.getLower()) ||
      !IsImmediate(Range.getUpper()))
    return nullptr;
  auto TestAbove = [&] {
    return B.CreateICmpUGE(X, B.getInt(Range.getLower()));
  };
  auto TestBelow = [&] {
    return B.CreateICmpULT(X, B.getInt(Range.getUpper()));
  };
  if (Range.getLower().isZero())
    return TestBelow();
  Value *Above = TestAbove();
  if (Range.getUpper().isZero())
    return Above;
  return B.CreateBinOp(Range.isUpperWrapped() ? Instruction::Or
                                              : Instruction::And,
                       Above, TestBelow());
}

/// x - low < size => low <= x && x < low + size
static Value *splitRangeTest(ICmpInst &Compare, IRBuilder<> &B) {
  Value *X;
  const APInt *Offset, *Bound;
  if (!match(&Compare, m_ICmp(m_OneUse(m_Add(m_Value(X), m_APInt(Offset))),
                              m_APInt(Bound))))
    return nullptr;
  return testRange(
      X,
      ConstantRange::makeExactICmpRegion(Compare.getPredicate(), *Bound)
          .subtract(*Offset),
      Compare, B);
}

/// Extending the sign of a byte takes two shifts, while a load has
/// zero-extended it already. x < 0 => x > 127, and otherwise two unsigned
/// tests.
static Value *compareUnsigned(ICmpInst &Compare, IRBuilder<> &B) {
  Value *X = Compare.getOperand(0);
  const APInt *Bound;
  if (!Compare.isSigned() || !match(Compare.getOperand(1), m_APInt(Bound)) ||
      Bound->getBitWidth() >= 32 || isa<Constant>(X) || X->hasNUsesOrMore(16) ||
      any_of(X->users(), IsaPred<SExtInst>))
    return nullptr;
  return testRange(
      X, ConstantRange::makeExactICmpRegion(Compare.getPredicate(), *Bound),
      Compare, B);
}

/// a + b < a => a + b < b, if the sum can then take the register of a.
static Value *testCarryOnOtherTerm(ICmpInst &Compare, IRBuilder<> &B) {
  CmpPredicate Relation;
  Value *Sum, *Term, *Other;
  if (!match(&Compare,
             m_c_ICmp(Relation,
                      m_Value(Sum, m_Add(m_Value(Term), m_Value(Other))),
                      m_Deferred(Term))) &&
      !match(&Compare,
             m_c_ICmp(Relation,
                      m_Value(Sum, m_Add(m_Value(Other), m_Value(Term))),
                      m_Deferred(Term))))
    return nullptr;
  if ((Relation != CmpInst::ICMP_ULT && Relation != CmpInst::ICMP_UGE) ||
      isa<Constant>(Term) || !Term->hasNUses(2))
    return nullptr;
  return B.CreateICmp(Relation, Sum, Other);
}

/// phi(a == c, b == c) => phi(a, b) == c, if the second phi exists. LLVM hoists
/// such tests, but a truth value costs two moves and a jump.
static Value *testAfterJoin(PHINode &Truth) {
  auto *Found = find_if(Truth.incoming_values(), IsaPred<ICmpInst>);
  if (Found == Truth.op_end() || Truth.getNumIncomingValues() > MaxJoined)
    return nullptr;
  auto &Model = cast<ICmpInst>(**Found);
  auto *Bound = dyn_cast<Constant>(Model.getOperand(1));
  BasicBlock &Join = *Truth.getParent();
  if (!Bound || !hasNItemsOrLess(Join.phis(), MaxJoined))
    return nullptr;
  for (PHINode &Tested : Join.phis()) {
    auto Agrees = [&](Use &Incoming) {
      Value *Own =
          Tested.getIncomingValueForBlock(Truth.getIncomingBlock(Incoming));
      if (auto *Known = dyn_cast<Constant>(Own))
        return !isa<UndefValue>(Known) &&
               Incoming == ConstantFoldCompareInstruction(Model.getPredicate(),
                                                          Known, Bound);
      auto *Test = dyn_cast<ICmpInst>(Incoming);
      return Test && Test->getPredicate() == Model.getPredicate() &&
             Test->getOperand(0) == Own && Test->getOperand(1) == Bound;
    };
    if (Tested.getType() == Bound->getType() && &Tested != &Truth &&
        all_of(Truth.incoming_values(), Agrees))
      return IRBuilder<>(&Join, Join.getFirstInsertionPt())
          .CreateICmp(Model.getPredicate(), &Tested, Bound);
  }
  return nullptr;
}

/// The key is extended once, and not for each comparison.
static void widenKey(SwitchInst &Switch, const SBFSubtarget &STI) {
  unsigned Bits = Switch.getCondition()->getType()->getIntegerBitWidth();
  if (Bits == 64 || (Bits == 32 && STI.hasJump32()))
    return;
  IRBuilder<> B(&Switch);
  Switch.setCondition(B.CreateZExt(Switch.getCondition(), B.getInt64Ty()));
  for (auto Case : Switch.cases())
    Case.setValue(B.getInt64(Case.getCaseValue()->getZExtValue()));
}

bool SBFShapeComparisons::runOnFunction(Function &F) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    if (auto *Switch = dyn_cast<SwitchInst>(&I))
      widenKey(*Switch, getSBFSubtarget(*this, F));
    if (auto *Phi = dyn_cast<PHINode>(&I))
      if (Value *Test = testAfterJoin(*Phi)) {
        Phi->replaceAllUsesWith(Test);
        Replaced.emplace_back(Phi);
      }
    auto *Compare = dyn_cast<ICmpInst>(&I);
    if (!Compare)
      continue;
    IRBuilder<> B(Compare);
    Value *Better = splitRangeTest(*Compare, B);
    if (!Better)
      Better = compareUnsigned(*Compare, B);
    if (!Better)
      Better = testCarryOnOtherTerm(*Compare, B);
    if (Better) {
      Compare->replaceAllUsesWith(Better);
      Replaced.emplace_back(Compare);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
  return true;
}

SBF_DEFINE_PASS(SBFShapeComparisons, "sbf-shape-comparisons",
                "SBF shaping of comparisons")

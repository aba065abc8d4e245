//===- SBFShapeArithmetic.cpp - Regroups operations to spare moves --------===//
//
// An operation overwrites its first operand. One on two values that both live
// on needs a move, which the same work in another order may not.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

struct SBFShapeArithmetic : FunctionPass {
  static inline char ID = 0;
  SBFShapeArithmetic() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
  }
  bool runOnFunction(Function &F) override;
};

} // namespace

/// `V` as an operation that only `User` needs, and that runs as often.
static BinaryOperator *getOwn(Value *V, Instruction &User, unsigned Opcode) {
  auto *Op = dyn_cast<BinaryOperator>(V);
  return Op && Op->getOpcode() == Opcode && Op->hasOneUse() &&
                 Op->getParent() == User.getParent()
             ? Op
             : nullptr;
}

/// x - (a + b) => x - a - b, and x + (a + b) => x + a + b
static Value *regroup(BinaryOperator &Outer, IRBuilder<> &B) {
  Instruction::BinaryOps Opcode = Outer.getOpcode();
  bool Subtracts = Opcode == Instruction::Sub;
  if (!Subtracts && !Outer.isAssociative())
    return nullptr;
  for (unsigned Side = Subtracts; Side != 2; ++Side) {
    Value *Other = Outer.getOperand(1 - Side);
    BinaryOperator *Inner = getOwn(Outer.getOperand(Side), Outer,
                                   Subtracts ? Instruction::Add : Opcode);
    auto LivesOn = [](Value *V) {
      return !isa<Constant>(V) && !V->hasOneUse();
    };
    bool CanOverwrite =
        Subtracts ||
        (isa<Instruction>(Other) && Other->hasOneUse() &&
         cast<Instruction>(Other)->getParent() == Outer.getParent());
    if (Inner && CanOverwrite && all_of(Inner->operand_values(), LivesOn))
      return B.CreateBinOp(Opcode,
                           B.CreateBinOp(Opcode, Other, Inner->getOperand(0)),
                           Inner->getOperand(1));
  }
  return nullptr;
}

/// (m & a) | (~m & b) => ((a ^ b) & m) ^ b
static Value *mergeByMask(BinaryOperator &Merge, IRBuilder<> &B) {
  Value *Mask, *IfSet, *IfClear;
  if (Merge.getOpcode() != Instruction::Or)
    return nullptr;
  for (unsigned Side : {0, 1})
    if (BinaryOperator *Set =
            getOwn(Merge.getOperand(Side), Merge, Instruction::And),
        *Clear = getOwn(Merge.getOperand(1 - Side), Merge, Instruction::And);
        Set && Clear &&
        match(Clear,
              m_c_And(m_OneUse(m_Not(m_Value(Mask))), m_Value(IfClear))) &&
        match(Set, m_c_And(m_Specific(Mask), m_Value(IfSet)))) {
      // Undefined bits must be the same in both of its uses.
      IfClear = B.CreateFreeze(IfClear);
      return B.CreateXor(B.CreateAnd(B.CreateXor(IfSet, IfClear), Mask),
                         IfClear);
    }
  return nullptr;
}

/// x >> a ^ x >> b ^ x >> c => ((x >> (c - b) ^ x) >> (b - a) ^ x) >> a, which
/// copies x once. The terms may be truncated.
static Value *nestShifts(BinaryOperator &Root, IRBuilder<> &B) {
  if (!Root.isBitwiseLogicOp())
    return nullptr;
  SmallVector<Value *, 4> Terms(Root.operand_values());
  for (Value *&Term : Terms)
    if (BinaryOperator *Inner = getOwn(Term, Root, Root.getOpcode())) {
      Term = Inner->getOperand(0);
      Terms.push_back(Inner->getOperand(1));
      break;
    }
  Value *X = nullptr;
  SmallVector<uint64_t, 4> Counts;
  for (Value *Term : Terms) {
    Value *Shifted;
    if (!Term->hasOneUse() ||
        !match(Term,
               m_TruncOrSelf(m_OneUse(m_LShr(
                   m_Value(Shifted), m_ConstantInt(Counts.emplace_back()))))) ||
        (X && Shifted != X))
      return nullptr;
    X = Shifted;
  }
  sort(Counts, std::greater());
  if (Counts.size() < 3 || Counts[0] >= X->getType()->getIntegerBitWidth())
    return nullptr;
  Value *Nested = X;
  for (auto [Larger, Smaller] : zip(Counts, drop_begin(Counts)))
    Nested = B.CreateBinOp(Root.getOpcode(),
                           B.CreateLShr(Nested, Larger - Smaller), X);
  return B.CreateTrunc(B.CreateLShr(Nested, Counts.back()), Root.getType());
}

bool SBFShapeArithmetic::runOnFunction(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Op = dyn_cast<BinaryOperator>(&I);
    // Truth values become branches.
    if (!Op || Op->getType()->isIntegerTy(1))
      continue;
    IRBuilder<> B(Op);
    Value *Better = mergeByMask(*Op, B);
    if (!Better)
      Better = nestShifts(*Op, B);
    if (!Better)
      Better = regroup(*Op, B);
    if (!Better)
      continue;
    Op->replaceAllUsesWith(Better);
    RecursivelyDeleteTriviallyDeadInstructions(Op);
    Changed = true;
  }
  return Changed;
}

SBF_DEFINE_PASS(SBFShapeArithmetic, "sbf-shape-arithmetic",
                "SBF shaping of arithmetic")

//===- SBFExpandConditions.cpp - Turns conditions into control flow -------===//
//
// The machine can compare only in order to jump. This is the one expansion of
// select, minimum, maximum and comparisons that are used as values.
//
// Leaves: no select, and no icmp with a user other than a branch. The branches
// may test poison, which only an optimiser would mind; none runs after this.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

struct SBFExpandConditions : FunctionPass {
  static inline char ID = 0;
  SBFExpandConditions() : FunctionPass(ID) {}
  bool runOnFunction(Function &F) override;
};

} // namespace

/// Whether `V` would take jumps to compute anyway.
static bool isCondition(Value *V, unsigned Depth = 0) {
  if (!V->getType()->isIntegerTy(1))
    return false;
  if (isa<ICmpInst>(V))
    return true;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !I->hasOneUse() || Depth > 8)
    return false;
  Value *A, *B;
  if (match(I, m_Not(m_Value(A))))
    return isCondition(A, Depth + 1);
  if (match(I, m_CombineOr(m_And(m_Value(A), m_Value(B)),
                           m_Or(m_Value(A), m_Value(B)))))
    return isCondition(A, Depth + 1) || isCondition(B, Depth + 1);
  return isa<SelectInst>(I);
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

/// Reads `I` as `If ? Then : Else`.
static std::array<Value *, 3> getChoice(Instruction &I) {
  Value *True = ConstantInt::getTrue(I.getContext());
  Value *False = ConstantInt::getFalse(I.getContext());
  Value *A = I.getOperand(0), *B = I.getOperand(1);
  switch (I.getOpcode()) {
  case Instruction::And:
    return {A, B, False};
  case Instruction::Or:
    return {A, True, B};
  case Instruction::Xor:
    return {match(B, m_AllOnes()) ? A : B, False, True};
  default:
    return {A, B, I.getOperand(2)};
  }
}

/// Turns a branch on a combination of conditions into a branch on each.
static void splitBranch(BranchInst *Root) {
  SmallVector<BranchInst *> Work = {Root};
  while (!Work.empty()) {
    BranchInst *Branch = Work.pop_back_val();
    BasicBlock *Head = Branch->getParent();
    std::array<BasicBlock *, 2> Exits = {Branch->getSuccessor(0),
                                         Branch->getSuccessor(1)};
    auto *Root = dyn_cast<Instruction>(Branch->getCondition());
    if (!Root || isa<ICmpInst>(Root) || !isCondition(Root) ||
        Exits[0] == Exits[1])
      continue;

    auto [If, Then, Else] = getChoice(*Root);
    auto Connect = [&](BasicBlock *From, BasicBlock *Exit) {
      for (PHINode &Phi : Exit->phis())
        Phi.addIncoming(Phi.getIncomingValueForBlock(Head), From);
    };
    std::array<BasicBlock *, 2> Targets;
    for (auto [Index, Arm] : enumerate(std::array{Then, Else})) {
      if (auto *Known = dyn_cast<ConstantInt>(Arm)) {
        Targets[Index] = Exits[Known->isZero()];
        Connect(Head, Targets[Index]);
        continue;
      }
      Targets[Index] = BasicBlock::Create(
          Head->getContext(), "", Head->getParent(), Head->getNextNode());
      auto *Test = BranchInst::Create(Exits[0], Exits[1], Arm, Targets[Index]);
      Test->copyMetadata(*Branch);
      Connect(Targets[Index], Exits[0]);
      Connect(Targets[Index], Exits[1]);
      Work.push_back(Test);
    }
    for (BasicBlock *Exit : Exits)
      for (PHINode &Phi : Exit->phis())
        Phi.removeIncomingValue(Head, /*DeletePHIIfEmpty=*/false);

    // The odds of the whole are the best guess for a part with the same exit.
    if (Targets[0] == Exits[1] || Targets[1] == Exits[0])
      Branch->swapSuccessors();
    else if (Targets[0] != Exits[0] && Targets[1] != Exits[1])
      Branch->setMetadata(LLVMContext::MD_prof, nullptr);
    Branch->setCondition(If);
    Branch->setSuccessor(0, Targets[0]);
    Branch->setSuccessor(1, Targets[1]);
    Root->eraseFromParent();
    Work.push_back(Branch);
  }
}

//===----------------------------------------------------------------------===//
// Selects
//===----------------------------------------------------------------------===//

/// `Last`, and the selects shortly before it that can share its jump.
static SmallVector<SelectInst *> collectGroup(SelectInst &Last) {
  SmallVector<SelectInst *> Group;
  SmallPtrSet<Value *, 16> Needed;
  unsigned Budget = 16;
  for (Instruction *I = &Last; I && Budget--; I = I->getPrevNode()) {
    auto *Select = dyn_cast<SelectInst>(I);
    if (Select && Select->getCondition() == Last.getCondition() &&
        !Needed.contains(Select)) {
      Group.push_back(Select);
      Budget = 16;
    }
    Needed.insert_range(I->operand_values());
  }
  return Group;
}

/// How much it helps to set the result to `V` only after the jump: computing
/// `V` can then be skipped, or the other value can stay where it is.
static int getDeferralGain(Value *V, SelectInst &Select) {
  if (isa<Constant>(V))
    return 1;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return is_contained(Phi->incoming_values(), &Select) ? -1 : 0;
  auto *I = dyn_cast<Instruction>(V);
  return I && I->hasOneUse() && I->getParent() == Select.getParent() ? 2 : 0;
}

static void expandSelect(SelectInst &Last) {
  SmallVector<SelectInst *> Group = collectGroup(Last);
  int Balance = 0;
  for (SelectInst *Select : Group)
    Balance += getDeferralGain(Select->getTrueValue(), *Select) -
               getDeferralGain(Select->getFalseValue(), *Select);

  BasicBlock *Head = Last.getParent();
  BasicBlock *Tail = Head->splitBasicBlock(&Last);
  BasicBlock *Arm = Head->splitBasicBlock(Head->getTerminator());
  Head->getTerminator()->eraseFromParent();
  bool DeferTrue = Balance >= 0;
  auto *Branch =
      BranchInst::Create(DeferTrue ? Arm : Tail, DeferTrue ? Tail : Arm,
                         Last.getCondition(), Head);
  Branch->copyMetadata(Last, {LLVMContext::MD_prof, LLVMContext::MD_dbg});

  for (SelectInst *Select : Group) {
    PHINode *Phi = PHINode::Create(Select->getType(), 2, "", Tail->begin());
    Phi->addIncoming(Select->getTrueValue(), DeferTrue ? Arm : Head);
    Phi->addIncoming(Select->getFalseValue(), DeferTrue ? Head : Arm);
    Phi->takeName(Select);
    Select->replaceAllUsesWith(Phi);
    Select->eraseFromParent();
  }
  splitBranch(Branch);
}

static SelectInst *replaceWithSelect(Instruction &I, Value *If, Value *Then,
                                     Value *Else) {
  SelectInst *Select = SelectInst::Create(If, Then, Else, "", I.getIterator());
  Select->setDebugLoc(I.getDebugLoc());
  Select->takeName(&I);
  I.replaceAllUsesWith(Select);
  I.eraseFromParent();
  return Select;
}

static Constant *getExtendedTrue(Instruction &Cast) {
  return isa<SExtInst>(Cast) ? Constant::getAllOnesValue(Cast.getType())
                             : ConstantInt::get(Cast.getType(), 1);
}

static bool isExtendedCondition(Value *V) {
  return isa<ZExtInst, SExtInst>(V) &&
         isCondition(cast<CastInst>(V)->getOperand(0));
}

/// x + (c ? k : 0) => c ? x + k : x, which adds a carry with one jump over one
/// addition. Likewise for the other operations with 0 as their identity.
static SelectInst *skipOperation(BinaryOperator &Op) {
  if (!is_contained({Instruction::Add, Instruction::Sub, Instruction::Or,
                     Instruction::Xor},
                    Op.getOpcode()))
    return nullptr;
  for (unsigned Index : {1, 0}) {
    auto *Amount = dyn_cast<Instruction>(Op.getOperand(Index));
    if (!Amount || !Amount->hasOneUse() ||
        Amount->getParent() != Op.getParent() ||
        (Index == 0 && !Op.isCommutative()))
      continue;
    Value *Step;
    bool WhenTrue = true;
    if (isExtendedCondition(Amount))
      Step = getExtendedTrue(*Amount);
    else if (match(Amount, m_Select(m_Value(), m_Zero(), m_Value(Step))))
      WhenTrue = false;
    else if (!match(Amount, m_Select(m_Value(), m_Value(Step), m_Zero())))
      continue;
    Value *Same = Op.getOperand(1 - Index);
    Value *Changed = IRBuilder<>(&Op).CreateBinOp(Op.getOpcode(), Same, Step);
    SelectInst *Select =
        replaceWithSelect(Op, Amount->getOperand(0), WhenTrue ? Changed : Same,
                          WhenTrue ? Same : Changed);
    Amount->eraseFromParent();
    return Select;
  }
  return nullptr;
}

/// Makes a select of the uses of `Compare` that are not branches.
static SelectInst *materialize(ICmpInst &Compare) {
  if (all_of(Compare.users(), IsaPred<BranchInst>))
    return nullptr;
  LLVMContext &Ctx = Compare.getContext();
  SelectInst *Select = SelectInst::Create(&Compare, ConstantInt::getTrue(Ctx),
                                          ConstantInt::getFalse(Ctx), "",
                                          std::next(Compare.getIterator()));
  Select->setDebugLoc(Compare.getDebugLoc());
  Compare.replaceUsesWithIf(Select, [&](Use &U) {
    return U.getUser() != Select && !isa<BranchInst>(U.getUser());
  });
  return Select;
}

/// The select that has to be expanded for the sake of `I`, if any.
static SelectInst *getAsSelect(Instruction &I) {
  if (auto *Select = dyn_cast<SelectInst>(&I))
    return Select;
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return materialize(*Compare);
  if (auto *Op = dyn_cast<BinaryOperator>(&I))
    return skipOperation(*Op);
  if (isExtendedCondition(&I))
    return replaceWithSelect(I, I.getOperand(0), getExtendedTrue(I),
                             Constant::getNullValue(I.getType()));
  return nullptr;
}

/// Makes `I` plain enough for the walk below.
static void simplify(Instruction &I) {
  // An addition folds into an address.
  if (Value *X, *Y; match(&I, m_DisjointOr(m_Value(X), m_Value(Y))) &&
                    isa<ConstantInt>(Y) && I.getType()->isIntegerTy(64)) {
    I.replaceAllUsesWith(IRBuilder<>(&I).CreateAdd(X, Y));
    I.eraseFromParent();
    return;
  }
  // Widening an operation would make its promises false, and nothing from here
  // on needs them.
  I.dropPoisonGeneratingAnnotations();
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    Value *A = Extreme->getLHS(), *B = Extreme->getRHS();
    replaceWithSelect(
        I, IRBuilder<>(&I).CreateICmp(Extreme->getPredicate(), A, B), A, B);
  } else if (isa<FreezeInst>(I) && I.hasOneUse() &&
             I.getType()->isIntegerTy(1) && isa<BranchInst>(I.user_back())) {
    I.replaceAllUsesWith(I.getOperand(0));
    I.eraseFromParent();
  }
}

/// Several of LLVM's machine passes take time in the square of a block's
/// length. The pieces are joined again after allocation.
static void splitLongBlocks(Function &F) {
  constexpr unsigned MaxLength = 1024;
  SmallVector<Instruction *> Cuts;
  for (BasicBlock &Block : F) {
    unsigned Length = 0;
    for (Instruction &I : Block)
      if (!isa<PHINode, AllocaInst>(I) && ++Length % MaxLength == 0)
        Cuts.push_back(&I);
  }
  for (Instruction *Cut : reverse(Cuts))
    Cut->getParent()->splitBasicBlock(Cut);
}

void SBF::dropIdleBranch(BasicBlock &Block) {
  auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
  if (Switch ? count(successors(Switch), Switch->getDefaultDest()) > 1 &&
                   !isa<Constant>(Switch->getCondition())
             : succ_size(&Block) == 2 && Block.getUniqueSuccessor())
    ConstantFoldTerminator(&Block);
}

bool SBFExpandConditions::runOnFunction(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    simplify(I);
  SBF::gatherStaticAllocas(F);

  // Users come before what they use, and so take it apart first. Going
  // backwards also keeps the splitting of a long block linear.
  SmallVector<WeakVH> Work;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : reverse(*Block))
      Work.emplace_back(&I);
  for (Value *V : Work) {
    auto *I = cast_if_present<Instruction>(V);
    if (!I)
      continue;
    if (auto *Branch = dyn_cast<BranchInst>(I);
        Branch && Branch->isConditional())
      splitBranch(Branch);
    else if (SelectInst *Select = getAsSelect(*I))
      expandSelect(*Select);
  }
  for (BasicBlock &Block : F)
    SBF::dropIdleBranch(Block);
  splitLongBlocks(F);
  return true;
}

SBF_DEFINE_PASS(SBFExpandConditions, "sbf-expand-conditions",
                "SBF expansion of selects and comparisons")

//===- UsualPath.cpp - Compile the usual case apart -----------------------===//

#include "UsualPath.h"

#include "ByteSources.h"
#include "Optimizer/Optimizer.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <deque>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace sbf;

static constexpr StringLiteral HintName = "sbf.usually";

// Inlining everything can grow a program exponentially.
static constexpr unsigned MaxInlinedInstructions = 100'000;

static bool isHint(const Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == HintName;
}

/// The linker reports any other use of the name.
static Function *findHint(Module &M) {
  LLVMContext &Context = M.getContext();
  Function *Hint = M.getFunction(HintName);
  bool IsSound = Hint && Hint->isDeclaration() && !Hint->hasAddressTaken() &&
                 all_of(Hint->users(), IsaPred<CallInst>) &&
                 Hint->getFunctionType() ==
                     FunctionType::get(Type::getVoidTy(Context),
                                       Type::getInt1Ty(Context), false);
  return IsSound ? Hint : nullptr;
}

void sbf::dropHints(Module &M) {
  Function *Hint = findHint(M);
  if (!Hint)
    return;
  for (User *Call : make_early_inc_range(Hint->users()))
    cast<CallInst>(Call)->eraseFromParent();
  Hint->eraseFromParent();
}

//===--- The two copies ---------------------------------------------------===//

/// Inlines each call that leads to a hint, and gives the callees.
static SmallSetVector<Function *, 16> inlineHints(Function &Entry,
                                                  Function &Hint) {
  SetVector<Function *> Leads;
  Leads.insert(&Hint);
  for (unsigned Next = 0; Next != Leads.size(); ++Next)
    for (User *Use : Leads[Next]->users())
      if (auto *Call = dyn_cast<CallInst>(Use);
          Call && !Call->getFunction()->hasFnAttribute(Attribute::NoInline))
        Leads.insert(Call->getFunction());
  Leads.remove(&Hint);
  Leads.remove(&Entry);

  std::deque<CallBase *> Calls;
  for (Instruction &I : instructions(Entry))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  SmallSetVector<Function *, 16> Inlined;
  for (unsigned Size = 0; !Calls.empty() && Size < MaxInlinedInstructions;
       Calls.pop_front()) {
    Function *Callee = Calls.front()->getCalledFunction();
    InlineFunctionInfo Info;
    if (!Leads.contains(Callee) ||
        !InlineFunction(*Calls.front(), Info, /*MergeAttributes=*/false)
             .isSuccess())
      continue;
    Size += Callee->getInstructionCount();
    Inlined.insert(Callee);
    append_range(Calls, Info.InlinedCallSites);
  }
  return Inlined;
}

/// Shows which stores are to locals, and which hints are about neighbours.
static void simplify(Function &F, FunctionAnalysisManager &Analyses) {
  FunctionPassManager Passes;
  auto CleanUp = [&] {
    Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
    Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
    Passes.addPass(InstCombinePass());
    Passes.addPass(JumpThreadingPass());
    Passes.addPass(SimplifyCFGPass());
  };
  CleanUp();
  LoopPassManager Loops;
  Loops.addPass(LoopRotatePass());
  Loops.addPass(LoopFullUnrollPass(/*OptLevel=*/3));
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(Loops)));
  CleanUp();
  Passes.run(F, Analyses);
}

//===--- Where the program can start again --------------------------------===//

static bool isLocal(const Value *Address) {
  return isa<AllocaInst>(getUnderlyingObject(Address));
}

/// Whether running `I` a second time, in a new frame, could show.
static bool hasEffect(const Instruction &I) {
  if (!I.mayWriteToMemory() || isHint(I) || isa<AssumeInst>(I))
    return false;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return !Store->isSimple() || !isLocal(Store->getPointerOperand());
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->isVolatile() ||
      !Call->getMemoryEffects()
           .getWithoutLoc(IRMemLocation::ArgMem)
           .onlyReadsMemory())
    return true;
  return any_of(Call->args(), [&](const Use &Argument) {
    return Argument->getType()->isPtrOrPtrVectorTy() && !isLocal(Argument) &&
           !Call->onlyReadsMemory(Argument.getOperandNo());
  });
}

/// For each block, the hints that no effect can precede.
static SmallVector<SmallVector<CallInst *>> findEarlyHints(Function &F) {
  SetVector<BasicBlock *> Late;
  for (BasicBlock &Block : F)
    if (any_of(Block, hasEffect))
      Late.insert_range(successors(&Block));
  for (unsigned Next = 0; Next != Late.size(); ++Next)
    Late.insert_range(successors(Late[Next]));

  SmallVector<SmallVector<CallInst *>> Groups;
  for (BasicBlock &Block : F) {
    if (Late.contains(&Block))
      continue;
    SmallVector<CallInst *> &Hints = Groups.emplace_back();
    for (Instruction &I : make_range(Block.begin(), find_if(Block, hasEffect)))
      if (isHint(I))
        Hints.push_back(cast<CallInst>(&I));
  }
  return Groups;
}

//===--- Guards -----------------------------------------------------------===//

namespace {

/// A hint that memory holds a constant.
struct Contents {
  LoadInst *Load;
  const APInt *Expected;
  Value *Base;
  int64_t Offset;
};

} // namespace

static std::optional<Contents> getContents(CallInst &Hint) {
  Instruction *Loaded;
  const APInt *Expected;
  if (!match(Hint.getArgOperand(0),
             m_SpecificICmp(ICmpInst::ICMP_EQ, m_Instruction(Loaded),
                            m_APInt(Expected))))
    return std::nullopt;
  auto *Load = dyn_cast<LoadInst>(Loaded);
  if (!Load || !Load->isSimple() || !countBytes(Load->getType()) ||
      Load->getParent() != Hint.getParent())
    return std::nullopt;
  auto [Base, Offset] = splitAddress(*Load);
  return Contents{Load, Expected, Base, Offset};
}

/// Lets `Second` test what `First` does too, if one load can read both.
static bool mergeHints(CallInst &First, CallInst &Second) {
  std::optional<Contents> Low = getContents(First), High = getContents(Second);
  if (!Low || !High || Low->Base != High->Base)
    return false;
  if (Low->Offset > High->Offset)
    std::swap(Low, High);
  unsigned Bits = Low->Expected->getBitWidth();
  LoadInst *Earlier =
      Low->Load->comesBefore(High->Load) ? Low->Load : High->Load;
  if (Bits > 16 || High->Expected->getBitWidth() != Bits ||
      High->Offset - Low->Offset != Bits / 8 ||
      any_of(make_range(Earlier->getIterator(), Second.getIterator()),
             [](Instruction &I) { return I.mayWriteToMemory() && !isHint(I); }))
    return false;

  // Both loads become parts of the wide one, so that its test settles them.
  IRBuilder<> Builder(Earlier);
  Value *Whole = Builder.CreateAlignedLoad(
      Builder.getIntNTy(2 * Bits),
      Builder.CreatePtrAdd(Low->Base, Builder.getInt64(Low->Offset)), Align(1));
  Type *Half = Low->Load->getType();
  Low->Load->replaceAllUsesWith(Builder.CreateTrunc(Whole, Half));
  High->Load->replaceAllUsesWith(
      Builder.CreateTrunc(Builder.CreateLShr(Whole, Bits), Half));
  Second.setArgOperand(
      0, Builder.CreateICmpEQ(
             Whole, Builder.getInt(High->Expected->concat(*Low->Expected))));
  First.eraseFromParent();
  return true;
}

static BasicBlock *addRestart(Function &Entry, Function &General) {
  IRBuilder<> Builder(BasicBlock::Create(Entry.getContext(), "", &Entry));
  if (DISubprogram *Scope = Entry.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(Entry.getContext(), Scope->getLine(), 1, Scope));
  Builder.CreateRet(Builder.CreateCall(
      &General, to_vector_of<Value *>(make_pointer_range(Entry.args()))));
  return Builder.GetInsertBlock();
}

static void addGuard(CallInst &Hint, BasicBlock &Restart) {
  BasicBlock *Block = Hint.getParent();
  BasicBlock *Rest = Block->splitBasicBlock(&Hint);
  auto *Guard = BranchInst::Create(Rest, &Restart, Hint.getArgOperand(0));
  Guard->setMetadata(LLVMContext::MD_prof,
                     MDBuilder(Hint.getContext()).createLikelyBranchWeights());
  ReplaceInstWithInst(Block->getTerminator(), Guard);
}

PreservedAnalyses UsualPathPass::run(Module &M,
                                     ModuleAnalysisManager &Analyses) {
  Function *Hint = findHint(M), *Entry = M.getFunction(EntrySymbol);
  if (!Hint)
    return PreservedAnalyses::all();
  if (!Entry || Entry->isDeclaration()) {
    dropHints(M);
    return PreservedAnalyses::none();
  }
  Hint->setOnlyAccessesInaccessibleMemory();
  Hint->setDoesNotThrow();
  Hint->setWillReturn();
  Hint->addFnAttr(Attribute::NoMerge);

  ValueToValueMapTy Twins;
  Function *General = CloneFunction(Entry, Twins);
  General->setName(EntrySymbol + ".general");
  General->setLinkage(Function::InternalLinkage);
  General->addFnAttr(Attribute::NoInline);
  General->addFnAttr(Attribute::OptimizeForSize);
  SmallSetVector<Function *, 16> Inlined = inlineHints(*Entry, *Hint);
  for (User *Call : make_early_inc_range(Hint->users()))
    if (cast<CallInst>(Call)->getFunction() != Entry)
      cast<CallInst>(Call)->eraseFromParent();
  for (Function *F : Inlined)
    F->addFnAttr(Attribute::OptimizeForSize);

  Analyses.invalidate(M, PreservedAnalyses::none());
  // What is inferred for the entry would not cover the call that it gains.
  AttributeList Declared = Entry->getAttributes();
  ModulePassManager Infer;
  Infer.addPass(
      createModuleToPostOrderCGSCCPassAdaptor(PostOrderFunctionAttrsPass()));
  Infer.run(M, Analyses);
  Entry->setAttributes(Declared);
  FunctionAnalysisManager &Functions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  simplify(*Entry, Functions);

  SmallVector<SmallVector<CallInst *>> Groups = findEarlyHints(*Entry);
  BasicBlock *Restart = addRestart(*Entry, *General);
  for (SmallVector<CallInst *> &Hints : Groups) {
    for (unsigned Index = 1; Index < Hints.size(); ++Index)
      if (mergeHints(*Hints[Index - 1], *Hints[Index]))
        Hints[Index - 1] = nullptr;
    for (CallInst *Early : Hints)
      if (Early)
        addGuard(*Early, *Restart);
  }
  dropHints(M);
  return PreservedAnalyses::none();
}

//===- SBFLowerAllocas.cpp - Places objects that fit no fixed frame -------===//
//
// A function with such objects keeps the edge of their area in a stack slot,
// starting from r10, and moves r10 past the edge whenever it advances. A size
// that the stack cannot hold always ends in a fault of the VM.
//
// Afterwards llvm.stacksave reads r10, and llvm.stackrestore moves r10 until
// the stack in use includes an address. r10 never moves back before the return.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFTargetMachine.h"
#include "Target/SBF/SBF.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace {

struct SBFLowerAllocas : FunctionPass {
  static inline char ID = 0;
  SBFLowerAllocas() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
    Usage.setPreservesCFG();
  }
  bool runOnFunction(Function &F) override;
};

} // namespace

/// Certain to overflow the stack, yet far from wrapping an address.
static constexpr uint64_t TooLarge = 4 * sbf::vm::StackSize;
/// Where the stack has gaps, the part of a page that objects may fill. The rest
/// is for spills.
static constexpr uint64_t PageBudget = 3 * sbf::vm::PageSize / 4;

static uint64_t getStaticSize(const AllocaInst *Object) {
  return *Object->getAllocationSize(Object->getDataLayout());
}

static bool fitsPage(const AllocaInst &Object) {
  return getStaticSize(&Object) <= sbf::vm::PageSize &&
         Object.getAlign() <= sbf::vm::PageSize;
}

static void dropLifetimeMarkers(AllocaInst &Object) {
  for (User *U : make_early_inc_range(Object.users()))
    if (isa<LifetimeIntrinsic>(U))
      cast<Instruction>(U)->eraseFromParent();
}

static Value *clampSize(IRBuilder<> &B, Value *Size) {
  return B.CreateSelect(B.CreateICmpULT(Size, B.getInt64(TooLarge)), Size,
                        B.getInt64(TooLarge));
}

static Value *alignUp(IRBuilder<> &B, Value *Address, Align Alignment) {
  return B.CreateAnd(B.CreateAdd(Address, B.getInt64(Alignment.value() - 1)),
                     -Alignment.value());
}

static void replaceObject(AllocaInst &Object, AllocaInst &EdgeSlot,
                          const SBFSubtarget &STI) {
  dropLifetimeMarkers(Object);
  IRBuilder<> B(&Object);
  Type *Word = B.getInt64Ty();
  uint64_t ElementSize =
      Object.getDataLayout().getTypeAllocSize(Object.getAllocatedType());
  Value *Count = clampSize(B, B.CreateZExt(Object.getArraySize(), Word));
  Value *Size = clampSize(
      B, B.CreateMul(Count, B.getInt64(std::min(ElementSize, TooLarge))));
  Align Alignment = std::min(Object.getAlign(), Align(TooLarge));

  Value *Edge = B.CreateLoad(Word, &EdgeSlot), *Start;
  if (STI.hasDynamicFrames()) {
    Edge = Start = B.CreateAnd(B.CreateSub(Edge, Size), -Alignment.value());
    B.CreateLoad(
        B.getInt8Ty(),
        B.CreateIntToPtr(B.CreateSub(Start, B.getInt64(1)), B.getPtrTy()),
        /*isVolatile=*/true);
  } else {
    Start = alignUp(B, Edge, Alignment);
    if (!STI.hasFlatStack()) {
      // What does not fit the rest of this page goes in the page after next,
      // which is mapped whether or not the gaps are in force.
      Value *PageEnd = alignUp(B, Edge, Align(sbf::vm::PageSize));
      Start = B.CreateSelect(
          B.CreateICmpULE(B.CreateAdd(Start, Size), PageEnd), Start,
          B.CreateAdd(PageEnd, B.getInt64(sbf::vm::PageSize)));
      Size =
          B.CreateSelect(B.CreateICmpULE(Size, B.getInt64(sbf::vm::PageSize)),
                         Size, B.getInt64(TooLarge));
    }
    Edge = B.CreateAdd(Start, Size);
  }
  B.CreateStore(Edge, &EdgeSlot);
  B.CreateStackRestore(B.CreateIntToPtr(Edge, B.getPtrTy()));
  Object.replaceAllUsesWith(B.CreateIntToPtr(Start, B.getPtrTy()));
  Object.eraseFromParent();
}

namespace {
/// Objects that share one alloca. Those that never live at once may overlap.
struct Page {
  struct Tenant {
    AllocaInst *Object;
    uint64_t Start, End;
  };
  /// By their starts.
  SmallVector<Tenant> Tenants;
  uint64_t Size = 0;
  Align Alignment;

  bool admit(AllocaInst *Object, const StackLifetime &Lives, uint64_t Room) {
    uint64_t Start = 0, Length = std::max<uint64_t>(getStaticSize(Object), 1);
    for (const Tenant &Other : Tenants)
      if (Other.Start < Start + Length && Start < Other.End &&
          Lives.getLiveRange(Object).overlaps(Lives.getLiveRange(Other.Object)))
        Start = alignTo(Other.End, Object->getAlign());
    if (Start + Length > Room)
      return false;
    auto *Place = partition_point(
        Tenants, [&](const Tenant &Other) { return Other.Start <= Start; });
    Tenants.insert(Place, {Object, Start, Start + Length});
    Size = std::max(Size, Start + Length);
    Alignment = std::max(Alignment, Object->getAlign());
    return true;
  }
};
} // namespace

/// If `Fixed` may not fit the frame, packs it into pages, with the smallest
/// objects in the frame. Gives the other pages.
static SmallVector<AllocaInst *>
evictFromFrame(Function &F, SmallVector<AllocaInst *> Fixed) {
  stable_sort(Fixed, [](AllocaInst *A, AllocaInst *B) {
    return getStaticSize(A) < getStaticSize(B);
  });
  uint64_t Used = 0;
  for (AllocaInst *Object : Fixed)
    Used = alignTo(Used, Object->getAlign()) + getStaticSize(Object);
  if (Used <= PageBudget)
    return {};

  StackLifetime Lives(F, Fixed, StackLifetime::LivenessType::May);
  Lives.run();
  SmallVector<Page> Pages(1);
  for (AllocaInst *Object : Fixed)
    if (!Pages.front().admit(Object, Lives, PageBudget) &&
        none_of(drop_begin(Pages), [&](Page &Later) {
          return Later.admit(Object, Lives, sbf::vm::PageSize);
        }))
      Pages.emplace_back().admit(Object, Lives, ~0ULL);

  // It could say that two objects which now overlap do not.
  for (Instruction &I : instructions(F))
    I.setAAMetadata(AAMDNodes());
  IRBuilder<> B(&F.front(), F.front().begin());
  B.SetCurrentDebugLocation({});
  SmallVector<AllocaInst *> Wholes;
  for (const Page &Each : Pages) {
    Wholes.push_back(B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Each.Size)));
    Wholes.back()->setAlignment(Each.Alignment);
  }
  DIBuilder Debug(*F.getParent());
  for (auto [Each, Whole] : zip(Pages, Wholes))
    for (const Page::Tenant &Next : Each.Tenants) {
      dropLifetimeMarkers(*Next.Object);
      // An address that is made where it is used needs no register meanwhile.
      for (Use &Operand : make_early_inc_range(Next.Object->uses())) {
        auto *Site = cast<Instruction>(Operand.getUser());
        B.SetInsertPoint(isa<PHINode>(Site) ? Next.Object : Site);
        Value *Address = B.CreatePtrAdd(Whole, B.getInt64(Next.Start));
        if (isa<PHINode>(Site)) {
          Next.Object->replaceAllUsesWith(Address);
          break;
        }
        Operand.set(Address);
      }
      replaceDbgDeclare(Next.Object, Whole, Debug, DIExpression::ApplyOffset,
                        static_cast<int>(Next.Start));
      Next.Object->eraseFromParent();
    }
  return to_vector(drop_begin(Wholes));
}

static void refuseLargeObject(AllocaInst &Object, const SBFSubtarget &STI) {
  if (fitsPage(Object))
    return;
  reportUnsupported(*Object.getFunction(),
                    "a local of " + Twine(getStaticSize(&Object)) +
                        " bytes does not fit the 4096-byte pages of the SBPF " +
                        STI.getCPU() +
                        " stack, and the heap is too small or the program's "
                        "own; make it smaller, or build for v3",
                    Object.getDebugLoc());
}

bool SBFLowerAllocas::runOnFunction(Function &F) {
  const SBFSubtarget &STI = getSBFSubtarget(*this, F);
  uint64_t FrameAlignment = STI.hasDynamicFrames()
                                ? sbf::vm::DynamicFrameAlignment
                                : sbf::vm::PageSize;
  SmallVector<AllocaInst *> Fixed, Hoisted, Dynamic;
  SmallVector<IntrinsicInst *> Marks;
  for (Instruction &I : instructions(F)) {
    if (auto *Object = dyn_cast<AllocaInst>(&I)) {
      if (!Object->isStaticAlloca()) {
        Dynamic.push_back(Object);
        continue;
      }
      if (!STI.hasFlatStack())
        refuseLargeObject(*Object, STI);
      (Object->getAlign() > FrameAlignment ? Hoisted : Fixed).push_back(Object);
    } else if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
      if (Call->getIntrinsicID() == Intrinsic::stacksave ||
          Call->getIntrinsicID() == Intrinsic::stackrestore)
        Marks.push_back(Call);
    }
  }
  if (!STI.hasFlatStack())
    append_range(Hoisted, evictFromFrame(F, Fixed));
  if (Hoisted.empty() && Dynamic.empty() && Marks.empty())
    return !STI.hasFlatStack();

  IRBuilder<> B(&F.front(), F.front().begin());
  B.SetCurrentDebugLocation({});
  AllocaInst *EdgeSlot = B.CreateAlloca(B.getPtrTy(), nullptr, "edge");
  Instruction *Start = B.CreateStore(B.CreateStackSave(), EdgeSlot);
  // These live as long as the function, so no stackrestore may free them.
  for (AllocaInst *Object : reverse(Hoisted))
    Object->moveAfter(Start);
  for (AllocaInst *Object : concat<AllocaInst *>(Hoisted, Dynamic))
    replaceObject(*Object, *EdgeSlot, STI);

  for (IntrinsicInst *Mark : Marks) {
    B.SetInsertPoint(Mark);
    if (Mark->getIntrinsicID() == Intrinsic::stacksave)
      Mark->replaceAllUsesWith(B.CreateLoad(B.getPtrTy(), EdgeSlot));
    else
      B.CreateStore(Mark->getArgOperand(0), EdgeSlot);
    Mark->eraseFromParent();
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Objects that no page holds
//===----------------------------------------------------------------------===//

static bool isHeapAddress(const Value *V) {
  constexpr uint64_t HeapStart = 3ull << 32, MaxHeapSize = 256 * 1024;
  if (const auto *Number = dyn_cast<ConstantInt>(V))
    return Number->getLimitedValue() - HeapStart <= MaxHeapSize;
  return isa<ConstantExpr, ConstantAggregate>(V) &&
         any_of(cast<Constant>(V)->operand_values(), isHeapAddress);
}

/// Whether the program has an allocator of its own, or uses the heap without
/// one.
static bool managesHeap(const Module &M) {
  for (const GlobalVariable &Global : M.globals())
    if (any_of(Global.operand_values(), isHeapAddress))
      return true;
  for (const Function &F : M) {
    if (!F.isDeclaration() &&
        is_contained({"malloc", "free", "aligned_alloc"}, F.getName()))
      return true;
    for (const Instruction &I : instructions(F))
      if (any_of(I.operand_values(), isHeapAddress))
        return true;
  }
  return false;
}

/// The size that the program has declared for its heap, or else the default.
static uint64_t getHeapSize(const Module &M) {
  const GlobalVariable *Declared = M.getNamedGlobal("sbf_heap_size");
  const auto *Size = Declared && Declared->hasInitializer()
                         ? dyn_cast<ConstantInt>(Declared->getInitializer())
                         : nullptr;
  return Size ? Size->getLimitedValue() : sbf::vm::DefaultHeapSize;
}

static void moveToHeap(AllocaInst &Object) {
  Function &F = *Object.getFunction();
  Module &M = *F.getParent();
  dropLifetimeMarkers(Object);
  IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
  Value *Memory =
      B.CreateCall(M.getOrInsertFunction("aligned_alloc", B.getPtrTy(),
                                         B.getInt64Ty(), B.getInt64Ty()),
                   {B.getInt64(Object.getAlign().value()),
                    B.getInt64(getStaticSize(&Object))});
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateIsNull(Memory), B.GetInsertPoint(), /*Unreachable=*/true));
  B.CreateIntrinsic(Intrinsic::trap, {});
  for (BasicBlock &Block : F) {
    if (!isa<ReturnInst>(Block.getTerminator()))
      continue;
    B.SetInsertPoint(Block.getTerminator());
    B.CreateCall(M.getOrInsertFunction("free", B.getVoidTy(), B.getPtrTy()),
                 Memory);
  }
  Object.replaceAllUsesWith(Memory);
  Object.eraseFromParent();
}

void sbf::moveLargeLocalsToHeap(Module &M, const TargetMachine &TM) {
  if (TM.getMCSubtargetInfo()->hasFeature(SBF::FeatureFlatStack))
    return;
  SmallVector<AllocaInst *> Large;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Object = dyn_cast<AllocaInst>(&I))
        if (auto Size = Object->getAllocationSize(M.getDataLayout());
            Object->isStaticAlloca() && Size && Size->isFixed() &&
            !fitsPage(*Object) && *Size < getHeapSize(M))
          Large.push_back(Object);
  if (Large.empty() || managesHeap(M))
    return;
  for (AllocaInst *Object : Large)
    SBF::gatherStaticAllocas(*Object->getFunction());
  for (AllocaInst *Object : Large)
    moveToHeap(*Object);
}

void SBF::gatherStaticAllocas(Function &F) {
  SmallVector<AllocaInst *> Objects;
  for (Instruction &I : F.front())
    if (auto *Object = dyn_cast<AllocaInst>(&I);
        Object && Object->isStaticAlloca())
      Objects.push_back(Object);
  for (AllocaInst *Object : reverse(Objects))
    if (Object != &F.front().front())
      Object->moveBefore(F.front().begin());
}

SBF_DEFINE_PASS(SBFLowerAllocas, "sbf-lower-allocas", "SBF alloca lowering")

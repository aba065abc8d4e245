//===- MergeAccesses.cpp - Fewer and wider loads and stores ---------------===//

#include "MergeAccesses.h"

#include "ByteSources.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace sbf;

static PreservedAnalyses finish(bool Changed) {
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                 : PreservedAnalyses::all();
}

static bool isZero(ByteSource Byte) { return Byte.isZero(); }

//===--- Loads ------------------------------------------------------------===//

static bool mergeLoads(Instruction &Root, AAResults &Aliases) {
  ByteSources All = traceBytes(&Root);
  ArrayRef<ByteSource> Bytes = ArrayRef(All).drop_while(isZero);
  unsigned Shift = 8 * (All.size() - Bytes.size());
  while (!Bytes.empty() && Bytes.back().isZero())
    Bytes = Bytes.drop_back();
  if (Bytes.size() < 2 || !isPowerOf2_64(Bytes.size()))
    return false;

  IRBuilder<> Builder(&Root);
  Value *Whole = loadTogether(Builder, Bytes, Aliases);
  if (!Whole)
    return false;
  Whole = Builder.CreateZExt(Whole, Root.getType());
  Root.replaceAllUsesWith(Shift ? Builder.CreateShl(Whole, Shift) : Whole);
  RecursivelyDeleteTriviallyDeadInstructions(&Root);
  return true;
}

PreservedAnalyses MergeLoadsPass::run(Function &F,
                                      FunctionAnalysisManager &Analyses) {
  SmallVector<WeakVH> Roots;
  for (Instruction &I : instructions(F))
    if (is_contained({Instruction::Or, Instruction::Add, Instruction::Xor},
                     I.getOpcode()) &&
        countBytes(I.getType()) && !isa<Constant>(I.getOperand(1)))
      Roots.emplace_back(&I);
  bool Changed = false;
  // The whole of an integer comes after its parts.
  for (Value *Root : reverse(Roots))
    if (Root)
      Changed |= mergeLoads(*cast<Instruction>(Root),
                            Analyses.getResult<AAManager>(F));
  return finish(Changed);
}

//===--- Stores -----------------------------------------------------------===//

namespace {

struct Piece {
  StoreInst *Store;
  int64_t Offset;
  int64_t Size;
};

/// Finds runs of stores that may all wait until the last of them.
class StoreMerger {
public:
  explicit StoreMerger(AAResults &Aliases) : Aliases(Aliases) {}

  void run(BasicBlock &Block);

  /// The values of the stores that were replaced.
  SmallVector<WeakTrackingVH> Unused;

private:
  bool conflicts(Instruction &I, ArrayRef<Piece> Pieces);
  void flush(Value *Base, SmallVectorImpl<Piece> &Pieces);
  bool merge(Value *Base, ArrayRef<Piece> Pieces);

  AAResults &Aliases;
};

} // namespace

/// A constant is stored in one instruction if it is a sign-extended i32.
static Value *joinConstants(IRBuilder<> &Builder, ArrayRef<ByteSource> Bytes,
                            size_t NumStores) {
  APInt Whole(8 * Bytes.size(), 0);
  for (auto [Index, Byte] : enumerate(Bytes))
    Whole.insertBits(Byte.Index, 8 * Index, 8);
  return Whole.isSignedIntN(32) || NumStores > 2 ? Builder.getInt(Whole)
                                                 : nullptr;
}

/// Joins a run of one integer's bytes, in either order.
static Value *joinParts(IRBuilder<> &Builder, ArrayRef<ByteSource> Bytes) {
  bool IsReversed = Bytes.front().Index > Bytes.back().Index;
  auto [Source, Lowest] = IsReversed ? Bytes.back() : Bytes.front();
  for (auto [Index, Byte] : enumerate(Bytes))
    if (!Source || Byte.Source != Source ||
        Byte.Index != Lowest + (IsReversed ? Bytes.size() - 1 - Index : Index))
      return nullptr;
  Value *Whole = Builder.CreateTrunc(
      Lowest ? Builder.CreateLShr(Source, 8 * Lowest) : Source,
      Builder.getIntNTy(8 * Bytes.size()));
  return IsReversed ? Builder.CreateUnaryIntrinsic(Intrinsic::bswap, Whole)
                    : Whole;
}

bool StoreMerger::merge(Value *Base, ArrayRef<Piece> Pieces) {
  ByteSources Bytes;
  StoreInst *Last = Pieces.front().Store;
  for (const Piece &Part : Pieces) {
    append_range(Bytes, traceBytes(Part.Store->getValueOperand()));
    if (Last->comesBefore(Part.Store))
      Last = Part.Store;
  }
  IRBuilder<> Builder(Last);
  Value *Whole = none_of(Bytes, [](ByteSource Byte) { return Byte.Source; })
                     ? joinConstants(Builder, Bytes, Pieces.size())
                     : joinParts(Builder, Bytes);
  // Loads that have other uses would stay, and nothing would be saved.
  if (!Whole && all_of(Bytes, [](ByteSource Byte) {
        auto *Load = dyn_cast_if_present<LoadInst>(Byte.Source);
        return Load && Load->hasOneUse();
      }))
    Whole = loadTogether(Builder, Bytes, Aliases);
  if (!Whole)
    return false;
  Builder.CreateAlignedStore(
      Whole,
      Builder.CreatePtrAdd(Base, Builder.getInt64(Pieces.front().Offset)),
      Align(1));
  for (const Piece &Part : Pieces) {
    append_range(Unused, Part.Store->operand_values());
    Part.Store->eraseFromParent();
  }
  return true;
}

void StoreMerger::flush(Value *Base, SmallVectorImpl<Piece> &Pieces) {
  sort(Pieces,
       [](const Piece &A, const Piece &B) { return A.Offset < B.Offset; });
  for (ArrayRef<Piece> Rest = Pieces; !Rest.empty();) {
    auto GetSpan = [&](size_t Count) {
      return Rest[Count - 1].Offset + Rest[Count - 1].Size -
             Rest.front().Offset;
    };
    size_t Count = 1;
    while (Count != Rest.size() && GetSpan(Count + 1) <= 8 &&
           Rest[Count].Offset == Rest.front().Offset + GetSpan(Count))
      ++Count;
    while (Count > 1 && !(isPowerOf2_64(GetSpan(Count)) &&
                          merge(Base, Rest.take_front(Count))))
      --Count;
    Rest = Rest.drop_front(Count);
  }
  Pieces.clear();
}

bool StoreMerger::conflicts(Instruction &I, ArrayRef<Piece> Pieces) {
  return Pieces.size() == MergeWindow / 2 ||
         any_of(Pieces, [&](const Piece &Part) {
           return isModOrRefSet(
               Aliases.getModRefInfo(&I, MemoryLocation::get(Part.Store)));
         });
}

void StoreMerger::run(BasicBlock &Block) {
  constexpr size_t MaxBases = 4;
  SmallMapVector<Value *, SmallVector<Piece>, MaxBases> Waiting;
  for (Instruction &I : make_early_inc_range(Block)) {
    if (!I.mayReadOrWriteMemory() && !I.isTerminator())
      continue;
    auto *Store = dyn_cast<StoreInst>(&I);
    int64_t Size =
        Store && Store->isSimple() ? countBytes(getLoadStoreType(Store)) : 0;
    bool IsPiece = Size && Size != 8;
    auto [Base, Offset] =
        IsPiece ? splitAddress(I) : std::pair<Value *, int64_t>();
    bool IsFull =
        IsPiece && Waiting.size() == MaxBases && !Waiting.contains(Base);
    Waiting.remove_if([&](auto &Entry) {
      auto &[Own, Pieces] = Entry;
      if (IsFull || I.isTerminator() || conflicts(I, Pieces))
        flush(Own, Pieces);
      return Pieces.empty();
    });
    if (IsPiece)
      Waiting[Base].push_back({Store, Offset, Size});
  }
}

PreservedAnalyses MergeStoresPass::run(Function &F,
                                       FunctionAnalysisManager &Analyses) {
  StoreMerger Merger(Analyses.getResult<AAManager>(F));
  for (BasicBlock &Block : F)
    Merger.run(Block);
  bool Changed = !Merger.Unused.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Merger.Unused);
  return finish(Changed);
}

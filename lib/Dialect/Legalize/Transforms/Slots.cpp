//===- Slots.cpp - Promotes and overlaps stack slots that do not escape ---===//
//
// A slot that LLVM had to keep, because a copy or a comparison took its
// address, is often only loaded and stored once the rules have expanded those.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/Transforms/Facts.h"
#include "Dialect/Legalize/Transforms/Memory.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Transforms/Mem2Reg.h"
#include "llvm/ADT/SCCIterator.h"

#include <map>

using namespace mlir;
using namespace sbf::legalize;

/// More values than this would only be spilled again.
constexpr size_t MaxPromotedCells = 16;

namespace {

struct Access {
  Operation *Op;
  /// Null if it varies.
  std::optional<int64_t> Offset;
};

/// A slot whose address is never stored, passed on or compared.
struct PrivateSlot {
  LLVM::AllocaOp Op;
  uint64_t Size;
  /// Loads, stores, and syscalls, which keep no address that they are given.
  SmallVector<Access> Accesses;
  SmallVector<Operation *> Markers;
};

} // namespace

static std::optional<PrivateSlot> analyze(LLVM::AllocaOp Op,
                                          const DataLayout &Layout) {
  std::optional<APInt> Count = getConstant(Op.getArraySize());
  if (!Count || !Count->isIntN(24))
    return std::nullopt;
  PrivateSlot Slot{
      Op, Count->getZExtValue() * getStride(Op.getElemType(), Layout), {}, {}};
  SmallVector<Access> Addresses{{Op, 0}};
  while (!Addresses.empty()) {
    auto [Address, Offset] = Addresses.pop_back_val();
    for (OpOperand &Use : Address->getUses()) {
      Operation *User = Use.getOwner();
      auto Memory = dyn_cast<sbf::MemoryAccessOpInterface>(User);
      if (auto Step = dyn_cast<LLVM::GEPOp>(User)) {
        std::optional<int64_t> Distance = getByteOffset(Step, Layout);
        Addresses.push_back({User, Offset && Distance
                                       ? std::optional(*Offset + *Distance)
                                       : std::nullopt});
      } else if (isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp,
                     LLVM::DbgDeclareOp, LLVM::DbgValueOp>(User)) {
        Slot.Markers.push_back(User);
      } else if (sbf::getSyscall(User) ||
                 (Memory && &Memory.getAccessAddress() == &Use)) {
        Slot.Accesses.push_back({User, Offset});
      } else {
        return std::nullopt;
      }
    }
  }
  return Slot;
}

static SmallVector<PrivateSlot, 0> findPrivateSlots(Region &Body,
                                                    const DataLayout &Layout) {
  SmallVector<PrivateSlot, 0> Slots;
  // A sweep puts all static slots first, so any can take the place of another.
  for (Operation &Op : Body.front()) {
    if (!isa<LLVM::AllocaOp, LLVM::ConstantOp, LLVM::PoisonOp>(Op))
      break;
    if (auto Start = dyn_cast<LLVM::AllocaOp>(Op))
      if (std::optional<PrivateSlot> Slot = analyze(Start, Layout))
        Slots.push_back(std::move(*Slot));
  }
  return Slots;
}

//===--- Promotion --------------------------------------------------------===//

using Cells = std::map<int64_t, SmallVector<sbf::MemoryAccessOpInterface>>;

/// The accesses by offset, if any two are to the same cell or to separate ones.
static std::optional<Cells> findCells(const PrivateSlot &Slot) {
  Cells Found;
  for (auto [Op, Offset] : Slot.Accesses) {
    if (!Offset || !isa<LLVM::LoadOp, LLVM::StoreOp>(Op) ||
        Op->hasAttr("volatile_"))
      return std::nullopt;
    Found[*Offset].push_back(cast<sbf::MemoryAccessOpInterface>(Op));
  }
  int64_t End = 0;
  for (auto &[Offset, Accesses] : Found) {
    auto GetType = [](auto Op) { return Op.getAccessData().getType(); };
    if (Offset < End || !llvm::all_equal(llvm::map_range(Accesses, GetType)))
      return std::nullopt;
    End = Offset + Accesses[0].getAccessWidth();
  }
  if (Found.size() > MaxPromotedCells || uint64_t(End) > Slot.Size)
    return std::nullopt;
  return Found;
}

/// Promotes a cell that one block writes and then reads. MLIR's promotion would
/// walk the whole function for each.
static bool
forwardInBlock(MutableArrayRef<sbf::MemoryAccessOpInterface> Accesses) {
  auto GetBlock = [](Operation *Op) { return Op->getBlock(); };
  if (!llvm::all_equal(llvm::map_range(Accesses, GetBlock)))
    return false;
  llvm::sort(Accesses,
             [](Operation *A, Operation *B) { return A->isBeforeInBlock(B); });
  if (!isa<LLVM::StoreOp>(*Accesses.front()))
    return false;
  Value Held;
  for (sbf::MemoryAccessOpInterface Op : Accesses) {
    if (isa<LLVM::StoreOp>(*Op))
      Held = Op.getAccessData();
    else
      Op.getAccessData().replaceAllUsesWith(Held);
    Op->erase();
  }
  return true;
}

bool sbf::legalize::promoteSlots(Region &Body) {
  if (Body.front().getOps<LLVM::AllocaOp>().empty())
    return false;
  DataLayout Layout = DataLayout::closest(Body.getParentOp());
  SmallVector<PromotableAllocationOpInterface> Scalars;
  OpBuilder Build(Body.getContext());
  bool Forwarded = false;
  for (PrivateSlot &Slot : findPrivateSlots(Body, Layout)) {
    std::optional<Cells> Found = findCells(Slot);
    if (!Found)
      continue;
    for (Operation *Marker : Slot.Markers)
      Marker->erase();
    Location Loc = Slot.Op.getLoc();
    Build.setInsertionPoint(Slot.Op);
    Value One = LLVM::ConstantOp::create(Build, Loc, Build.getI64Type(), 1);
    for (auto &[Offset, Accesses] : *Found) {
      if (forwardInBlock(Accesses)) {
        Forwarded = true;
        continue;
      }
      auto Scalar =
          LLVM::AllocaOp::create(Build, Loc, Slot.Op.getType(),
                                 Accesses[0].getAccessData().getType(), One);
      for (sbf::MemoryAccessOpInterface Op : Accesses)
        Op.getAccessAddress().set(Scalar);
      Scalars.push_back(Scalar);
    }
  }
  if (Scalars.empty())
    return Forwarded;
  DominanceInfo Dominance;
  return succeeded(
             tryToPromoteMemorySlots(Scalars, Build, Layout, Dominance)) ||
         Forwarded;
}

//===--- Overlapping ------------------------------------------------------===//

/// Numbers the ops so that none can run after one with a higher number. All of
/// a loop shares one.
static llvm::DenseMap<Operation *, unsigned> numberInTime(Region &Body) {
  llvm::DenseMap<Operation *, unsigned> Times;
  unsigned Time = ~0U;
  for (auto Part = llvm::scc_begin(&Body.front()); !Part.isAtEnd();
       ++Part, --Time) {
    bool IsLoop = Part.hasCycle();
    for (Block *Code : *Part)
      for (Operation &Op : llvm::reverse(*Code))
        Times[&Op] = IsLoop ? Time : Time--;
  }
  return Times;
}

void sbf::legalize::overlapSlots(Region &Body) {
  if (!llvm::hasNItemsOrMore(Body.front().getOps<LLVM::AllocaOp>(), 2))
    return;
  DataLayout Layout = DataLayout::closest(Body.getParentOp());
  SmallVector<PrivateSlot, 0> Slots = findPrivateSlots(Body, Layout);
  llvm::DenseMap<Operation *, unsigned> Times = numberInTime(Body);
  struct Span {
    unsigned First, Last;
    PrivateSlot *Slot;
  };
  SmallVector<Span> Spans;
  for (PrivateSlot &Slot : Slots) {
    // The back end overlaps slots that have lifetimes.
    if (Slot.Accesses.empty() ||
        llvm::any_of(Slot.Markers, llvm::IsaPred<LLVM::LifetimeStartOp>))
      continue;
    Span &New = Spans.emplace_back(Span{~0U, 0, &Slot});
    for (const Access &Each : Slot.Accesses) {
      New.First = std::min(New.First, Times.lookup(Each.Op));
      New.Last = std::max(New.Last, Times.lookup(Each.Op));
    }
  }
  llvm::stable_sort(Spans, [](Span A, Span B) { return A.First < B.First; });

  auto GetAlignment = [&](LLVM::AllocaOp Op) {
    return Op.getAlignment().value_or(
        Layout.getTypeABIAlignment(Op.getElemType()));
  };
  std::multimap<unsigned, PrivateSlot *> Busy;
  std::multimap<uint64_t, PrivateSlot *> Free;
  for (auto [First, Last, Slot] : Spans) {
    for (; !Busy.empty() && Busy.begin()->first < First;
         Busy.erase(Busy.begin()))
      Free.emplace(Busy.begin()->second->Size, Busy.begin()->second);
    if (Free.empty()) {
      Busy.emplace(Last, Slot);
      continue;
    }
    // The smallest that is large enough, or else the largest.
    auto Chosen = Free.lower_bound(Slot->Size);
    if (Chosen == Free.end())
      --Chosen;
    PrivateSlot *Larger = Chosen->second, *Smaller = Slot;
    Free.erase(Chosen);
    if (Larger->Size < Smaller->Size)
      std::swap(Larger, Smaller);
    Larger->Op.setAlignment(
        std::max(GetAlignment(Larger->Op), GetAlignment(Smaller->Op)));

    Smaller->Op.replaceAllUsesWith(Larger->Op.getResult());
    Smaller->Op.erase();
    Busy.emplace(Last, Larger);
  }
}

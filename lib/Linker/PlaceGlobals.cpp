//===- PlaceGlobals.cpp - Give mutable globals their addresses ------------===//
//
// The heap belongs to whichever allocator the program brings, so globals go at
// the end of the stack from which it grows, and the program starts beyond
// them. A stack that outgrows the rest then meets the VM's own limits, never
// the globals, and no function has to check anything.
//
// Only where the stack has gaps does an object over a page go in the heap.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

/// Places `Globals` upward from `Start`, and returns where they end. With
/// `SkipsGaps`, each lies within one even-numbered page.
static uint64_t pack(ArrayRef<Chunk *> Globals, uint64_t Start,
                     bool SkipsGaps = false) {
  uint64_t End = Start;
  for (Chunk *Global : Globals) {
    Global->Address = alignTo(End, Global->Alignment);
    if (SkipsGaps && Global->Address % (2 * PageSize) + Global->Size > PageSize)
      Global->Address = alignTo(Global->Address, 2 * PageSize);
    End = Global->Address + Global->Size;
  }
  return End;
}

static const Chunk &getLargest(ArrayRef<Chunk *> Globals) {
  return **max_element(Globals,
                       [](Chunk *A, Chunk *B) { return A->Size < B->Size; });
}

/// Whether a function loads, or a datum holds, a literal address in the heap.
static bool mentionsHeap(const Chunk &Part) {
  for (size_t Offset = 0; Offset + 8 <= Part.Contents.size(); Offset += 8) {
    StringRef Rest = Part.Contents.substr(Offset);
    uint64_t Value = support::endian::read64le(Rest.data());
    if (Part.Kind == Chunk::Code) {
      const auto *Pair = reinterpret_cast<const Slot *>(Rest.data());
      if (Pair->Opcode != LoadImmediate || Rest.size() < 2 * SlotSize)
        continue;
      Value = getWideImmediate(Pair);
    }
    if (Value - HeapRegion <= MaxHeapSize)
      return true;
  }
  return false;
}

static Error placeInHeap(Program &P, ArrayRef<Chunk *> Globals) {
  const Chunk &Largest = getLargest(Globals);
  auto Refuse = [&](const Twine &Reason) {
    return failAt(Largest.Name,
                  "'{0}' takes {1} bytes, so on {2} it must go in the heap, "
                  "but {3}; make it const or smaller, or build for v3",
                  Largest.Name, Largest.Size, P.Arch.Name, Reason);
  };
  for (Chunk *Part : concat<Chunk *>(P.Functions, P.Constants, P.Globals))
    if (mentionsHeap(*Part))
      return Refuse("'" + Part->Name + "' uses the heap by its address");

  uint64_t End = pack(Globals, HeapRegion);
  if (End - HeapRegion > DefaultHeapSize)
    return Refuse("such globals need " + Twine(End - HeapRegion) +
                  " bytes and the heap has " + Twine(DefaultHeapSize));
  P.getGlobal(HeapFloorSymbol).Value = End;
  return Error::success();
}

/// Returns how many bytes of the stack the globals and one frame need.
static uint64_t placeUnderFixedFrames(Program &P, ArrayRef<Chunk *> Globals) {
  if (Globals.empty())
    return 0;
  // Not from the very first byte, which is null to code that cuts it to an int.
  uint64_t Size =
      pack(Globals, StackRegion + 1, P.Arch.StackGaps) - StackRegion;
  // A frame hangs from the top of its page. Globals that fit in the rest of the
  // entry point's page cost nothing.
  uint64_t EntryFrame = std::clamp<uint64_t>(
      P.Entry->Home->FrameSize.value_or(PageSize), 1, PageSize);
  P.ReservedFrames = divideCeil(Size + EntryFrame, PageSize) - 1;
  return Size + EntryFrame;
}

/// Returns how many bytes of the stack the globals need.
static uint64_t placeOverDynamicFrames(Program &P, ArrayRef<Chunk *> Globals) {
  Align Alignment(DynamicFrameAlignment);
  for (Chunk *Global : Globals)
    Alignment = std::max(Alignment, Global->Alignment);
  P.ReservedBytes = alignTo(pack(Globals, 0), Alignment);
  pack(Globals, StackRegion + StackSize - P.ReservedBytes);
  return P.ReservedBytes;
}

Error linker::placeGlobals(Program &P) {
  // Those with values come first, so that one copy can set them all.
  auto Rank = [](const Chunk *Global) {
    bool IsZero =
        Global->Relocations.empty() && Global->Contents.ltrim('\0').empty();
    return std::pair(IsZero, -int(Log2(Global->Alignment)));
  };
  std::vector<std::pair<std::pair<bool, int>, Chunk *>> Ranked;
  for (Chunk *Global : P.Globals)
    Ranked.emplace_back(Rank(Global), Global);
  stable_sort(Ranked, less_first());

  std::vector<Chunk *> InStack, InHeap;
  for (Chunk *Global : make_second_range(Ranked))
    (P.Arch.StackGaps && Global->Size > PageSize ? InHeap : InStack)
        .push_back(Global);

  if (!InHeap.empty())
    if (Error Failure = placeInHeap(P, InHeap))
      return Failure;

  uint64_t Needed = P.Arch.DynamicFrames ? placeOverDynamicFrames(P, InStack)
                                         : placeUnderFixedFrames(P, InStack);
  if (Needed <= StackSize)
    return Error::success();
  const Chunk &Largest = getLargest(InStack);
  return failAt(Largest.Name,
                "mutable globals need {0} bytes of the stack, which has {1}; "
                "the largest is '{2}', of {3} bytes",
                Needed, StackSize, Largest.Name, Largest.Size);
}

//===- Layout.cpp - Give code and constants their addresses ---------------===//
//
// Every byte of the file costs rent, so functions are not aligned, equal
// constants share their bytes and the rest are ordered to need little padding.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "llvm/MC/StringTableBuilder.h"

#include <map>

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

/// Places the functions from `Address` on, and returns where they end.
static uint64_t placeFunctions(ArrayRef<Chunk *> Functions, uint64_t Address) {
  for (Chunk *Function : Functions) {
    Function->Address = Address;
    Address += Function->Size;
  }
  return Address;
}

/// Places constants of one alignment, and returns where they end. A mergeable
/// one that equals another, or its tail, takes no room.
static uint64_t placeGroup(ArrayRef<Chunk *> Constants, Align Alignment,
                           uint64_t Address) {
  StringTableBuilder Merged(StringTableBuilder::RAW, Alignment);
  for (Chunk *Constant : Constants) {
    if (Constant->Kind == Chunk::Mergeable) {
      Merged.add(Constant->Contents);
      continue;
    }
    Constant->Address = alignTo(Address, Alignment);
    Address = Constant->Address + Constant->Size;
  }
  if (Merged.empty())
    return Address;

  Merged.finalize();
  Address = alignTo(Address, Alignment);
  for (Chunk *Constant : Constants)
    if (Constant->Kind == Chunk::Mergeable)
      Constant->Address = Address + Merged.getOffset(Constant->Contents);
  return Address + Merged.getSize();
}

static uint64_t placeConstants(ArrayRef<Chunk *> Constants, uint64_t Address) {
  // The least aligned go first, to fill the room after address 0.
  std::map<Align, std::vector<Chunk *>> Groups;
  for (Chunk *Constant : Constants)
    Groups[Constant->Alignment].push_back(Constant);
  for (const auto &[Alignment, Group] : Groups)
    Address = placeGroup(Group, Alignment, Address);
  return Address;
}

/// Constants come first and are mapped at 0; code has a region of its own.
static void layOutSegments(Program &P) {
  // No object may have the address of a null pointer.
  uint64_t End = P.Constants.empty() ? 0 : placeConstants(P.Constants, 1);
  P.ReadOnlyData = {0, getHeadersSize(P), alignTo(End, SlotSize)};
  P.Text = {ProgramRegion, P.ReadOnlyData.FileOffset + P.ReadOnlyData.Size,
            placeFunctions(P.Functions, ProgramRegion) - ProgramRegion};
}

/// The file itself is mapped, code first.
static void layOutSections(Program &P) {
  uint64_t Start = ProgramRegion + getHeadersSize(P);
  uint64_t Middle = placeFunctions(P.Functions, Start);
  uint64_t End = placeConstants(P.Constants, Middle);
  P.Text = {Start, Start - ProgramRegion, Middle - Start};
  P.ReadOnlyData = {Middle, Middle - ProgramRegion, End - Middle};
}

Error linker::layOut(Program &P) {
  if (P.Arch.StrictELF)
    layOutSegments(P);
  else
    layOutSections(P);

  uint64_t Size = getHeadersSize(P) + P.Text.Size + P.ReadOnlyData.Size;
  if (Error Failure = checkFileSize(Size))
    return Failure;
  P.Image.resize(Size);
  for (Chunk *Part : concat<Chunk *>(P.Functions, P.Constants))
    copy(Part->Contents, P.Image.begin() + P.getFileOffset(*Part));
  return Error::success();
}

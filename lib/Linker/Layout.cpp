//===- Layout.cpp - Give code and constants their addresses ---------------===//
//
// Every byte of the file costs rent, so functions are not aligned, equal
// constants share their bytes and the rest are ordered to need little padding.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"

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
    if (Constant->Pinned)
      Address = placeGroup(Constant, Constant->Alignment, Address);
    else
      Groups[Constant->Alignment].push_back(Constant);
  for (const auto &[Alignment, Group] : Groups)
    Address = placeGroup(Group, Alignment, Address);
  return Address;
}

/// Moves `Address` to the value of the symbol `Name`, if the program defines
/// it. It must lie within `Slack` bytes from `Lowest`.
static Error applyStart(Program &P, StringRef Name, uint64_t Lowest,
                        uint64_t Slack, uint64_t &Address) {
  const Symbol *Start = P.GlobalSymbols.lookup(Name);
  if (!Start || Start->Definition == Symbol::Undefined)
    return Error::success();
  if (Start->Home || Start->Value - Lowest > Slack || Start->Value % SlotSize)
    return failAt(Name,
                  "'{0}' must be a multiple of 8 from {1:x} to {2:x}; remove "
                  "it to let the linker choose",
                  Name, Lowest, Lowest + Slack);
  Address = Start->Value;
  return Error::success();
}

/// Constants come first and are mapped at 0; code has a region of its own.
static Error layOutSegments(Program &P) {
  // No object may have the address of a null pointer.
  uint64_t Constants = 1, Code = ProgramRegion;
  if (Error Failure =
          applyStart(P, ConstantsStartSymbol, 0, MaxFileSize, Constants))
    return Failure;
  if (Error Failure = applyStart(P, TextStartSymbol, Code, 0, Code))
    return Failure;
  uint64_t End =
      P.Constants.empty() ? 0 : placeConstants(P.Constants, Constants);
  P.ReadOnlyData = {0, getHeadersSize(P), alignTo(End, SlotSize)};
  P.Text = {Code, P.ReadOnlyData.FileOffset + P.ReadOnlyData.Size,
            placeFunctions(P.Functions, Code) - Code};
  return Error::success();
}

/// The file itself is mapped, code first.
static Error layOutSections(Program &P) {
  uint64_t Code = ProgramRegion + getHeadersSize(P);
  if (Error Failure = applyStart(P, TextStartSymbol, Code, MaxFileSize, Code))
    return Failure;
  uint64_t Constants = placeFunctions(P.Functions, Code);
  P.Text = {Code, Code - ProgramRegion, Constants - Code};
  if (Error Failure = applyStart(P, ConstantsStartSymbol, Constants,
                                 MaxFileSize, Constants))
    return Failure;
  P.ReadOnlyData = {Constants, Constants - ProgramRegion,
                    placeConstants(P.Constants, Constants) - Constants};
  return Error::success();
}

Error linker::layOut(Program &P) {
  if (Error Failure = P.Arch.StrictELF ? layOutSegments(P) : layOutSections(P))
    return Failure;

  for (const Chunk *Part : P.Constants)
    if (Part->Pinned && Part->Address != Part->Alignment.value())
      return fail("{0} must find '{1}' at the start of the constants, which "
                  "another object has taken, or this version does not map at 0",
                  Part->File, Part->Name);

  const Segment &Last = P.Arch.StrictELF ? P.Text : P.ReadOnlyData;
  uint64_t Size = Last.FileOffset + Last.Size;
  if (Error Failure = checkFileSize(Size))
    return Failure;
  P.Image.resize(Size);
  for (Chunk *Part : concat<Chunk *>(P.Functions, P.Constants))
    copy(Part->Contents, P.Image.begin() + P.getFileOffset(*Part));
  return Error::success();
}

//===- ReadObject.cpp - Lay out an object so that it reads as a program ---===//

#include "Image.h"

#include "Linker/Program.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::inspect;
using linker::Chunk;

static Error place(Image &Object, Chunk &Part) {
  Region &Holder =
      Part.Kind == Chunk::Code ? Object.Text
      : Part.Kind == Chunk::Mutable || Part.Kind == Chunk::ThreadLocal
          ? Object.Variables
          : Object.Constants;
  Align Alignment = Part.Kind == Chunk::Code ? Align(1) : Part.Alignment;
  uint64_t Offset = alignTo(Holder.Bytes.size(), Alignment);
  if (Offset + Part.Size > linker::MaxFileSize)
    return refuse("with '{0}' the object is larger than a program can be",
                  Part.Name);
  Holder.Alignment = std::max(Holder.Alignment, Alignment.value());
  Part.Address = Holder.Address + Offset;
  Holder.Bytes.resize(Offset);
  Holder.Bytes += Part.Contents;
  Holder.Bytes.resize(Offset + Part.Size);
  return Error::success();
}

static void addReference(Image &Object, const Chunk &Holder,
                         const linker::Relocation &Use) {
  const linker::Symbol &Target = *Use.Target;
  Object.Relocations.push_back(
      {Holder.Name, Use.Offset, Use.Type, Target.Name});
  uint64_t Offset =
      Holder.Kind == Chunk::Code ? alignDown(Use.Offset, SlotSize) : Use.Offset;
  Reference &New = Object.References[Holder.Address + Offset];
  New.Size = Use.Type == R_BPF_64_ABS32 ? 4 : 8;
  New.Target = (Target.Home ? Target.getAddress() : 0) + Use.Addend;
  if (!Target.Home)
    New.External = Target.Name;
}

Error inspect::readObject(Image &Object) {
  linker::Program Parts;
  Parts.Arch = Object.Arch;
  if (Error Failure =
          linker::readObject(Parts, {Object.getBytes(), "the file"}))
    return Failure;

  Object.Text.Address = linker::ProgramRegion;
  Object.Variables.Address = linker::StackRegion;
  // What is pinned goes first, and at its real address.
  for (bool Pinned : {true, false})
    for (Chunk &Part : Parts.Chunks) {
      if (Part.Pinned != Pinned)
        continue;
      if (Pinned && !std::exchange(Object.HasPinnedConstants, true))
        Object.Constants.Bytes.resize(1);
      if (Error Failure = place(Object, Part))
        return Failure;
    }
  for (const Chunk &Part : Parts.Chunks)
    for (const linker::Relocation &Use : Part.Relocations)
      addReference(Object, Part, Use);
  for (const linker::Symbol &Named : Parts.Symbols) {
    bool IsGlobal = Parts.GlobalSymbols.lookup(Named.Name) == &Named;
    if (!Named.Home || !Named.IsNamed)
      continue;
    Object.Symbols.insert(
        {Named.getAddress(), {Named.Name, Named.IsFunction, IsGlobal}});
    if (Named.Name == linker::EntrySymbol && Named.Home->Kind == Chunk::Code)
      Object.Entry = Named.getAddress();
  }
  return Error::success();
}

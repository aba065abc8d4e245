//===- Program.cpp - What the phases of a link share ----------------------===//

#include "Linker/Program.h"

using namespace llvm;
using namespace sbf::linker;

Symbol &Program::getGlobal(StringRef Name) {
  Symbol *&Known = GlobalSymbols[Name];
  if (!Known) {
    Known = &Symbols.emplace_back();
    Known->Name = Name;
  }
  return *Known;
}

Symbol &Program::addLabel(Chunk &Home, uint64_t Offset) {
  return Symbols.emplace_back(
      Symbol{Home.Name, Symbol::Strong, Home.File, &Home, Offset});
}

uint64_t Program::getFileOffset(const Chunk &Part) const {
  const Segment &Holder = Part.Kind == Chunk::Code ? Text : ReadOnlyData;
  return Holder.FileOffset + (Part.Address - Holder.Address);
}

Error sbf::linker::checkFileSize(uint64_t Size) {
  if (Size <= MaxFileSize)
    return Error::success();
  return fail("the program takes {0} bytes, and an account of 10 MiB has room "
              "for {1}",
              Size, MaxFileSize);
}

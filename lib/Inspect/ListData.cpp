//===- ListData.cpp - Print data, names and strings -----------------------===//

#include "Listing.h"

#include "Target/SBF/Assembler.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::inspect;

constexpr size_t MinText = 4, MinZeros = 8, TextPerLine = 64, BytesPerLine = 12;

StringRef inspect::takeText(StringRef Bytes) {
  return Bytes.take_while(
      [](char Next) { return isPrint(Next) || Next == '\n'; });
}

void inspect::printString(raw_ostream &OS, StringRef Bytes) {
  (OS << '"').write_escaped(Bytes) << '"';
}

void inspect::printLabel(raw_ostream &OS, const Label &Place) {
  for (const std::string &Alias : Place.Aliases)
    OS << ".globl " << Alias << '\n' << Alias << ":\n";
  if (Place.IsGlobal)
    OS << ".globl " << Place.Name << '\n';
  OS << Place.Name << ":\n";
}

void inspect::printReference(raw_ostream &OS, const Outline &Found,
                             const Reference &To) {
  StringRef Name = To.External;
  if (Name.empty()) {
    OS << Found.Labels.at(To.Target).Name;
    return;
  }
  if (isDigit(Name.front()) || looksLikeRegister(Name) ||
      !all_of(Name, [](char Next) { return isAlnum(Next) || Next == '_'; }))
    printString(OS, Name);
  else
    OS << Name;
  if (auto Addend = int64_t(To.Target))
    OS << (Addend > 0 ? "+" : "") << Addend;
}

/// Prints bytes among which is no label and no address.
static void printBytes(raw_ostream &OS, StringRef Bytes) {
  auto StartsRun = [](StringRef Rest) {
    return takeText(Rest.take_front(MinText)).size() == MinText ||
           Rest.take_front(MinZeros).count('\0') == MinZeros;
  };
  while (!Bytes.empty()) {
    StringRef Text = takeText(Bytes.take_front(TextPerLine));
    size_t Length = 0;
    if (Text.size() >= MinText || Text.size() == Bytes.size()) {
      Length = Text.size();
      printString(OS << "    .ascii ", Text);
    } else if (StartsRun(Bytes)) {
      Length = Bytes.size() - Bytes.ltrim('\0').size();
      OS << "    .zero " << Length;
    } else {
      OS << "    .byte ";
      do {
        auto Byte = uint8_t(Bytes[Length]);
        OS << (Length ? ", 0x" : "0x") << hexdigit(Byte >> 4, true)
           << hexdigit(Byte & 15, true);
        ++Length;
      } while (Length < std::min(Bytes.size(), BytesPerLine) &&
               !StartsRun(Bytes.drop_front(Length)));
    }
    OS << '\n';
    Bytes = Bytes.drop_front(Length);
  }
}

void inspect::printData(raw_ostream &OS, const Outline &Found,
                        const Region &Data) {
  // Data that lies on both sides of the code has a hole, whose labels are not
  // its own.
  auto IsOwn = [&](uint64_t Address) { return !Found.isInstruction(Address); };
  auto Place = Found.Labels.lower_bound(Data.Address);
  for (uint64_t Address = Data.Address;;) {
    if (Place != Found.Labels.end() && Place->first == Address) {
      if (IsOwn(Address))
        printLabel(OS, Place->second);
      ++Place;
    }
    if (Address == Data.getEnd())
      return;
    uint64_t End = Data.getEnd();
    if (Place != Found.Labels.end())
      End = std::min(End, Place->first);
    auto Word = Found.References.lower_bound(Address);
    if (Word != Found.References.end() && Word->first == Address) {
      const Reference &To = Word->second;
      if (IsOwn(Address) && Address + To.Size <= End) {
        printReference(OS << (To.Size == 4 ? "    .long " : "    .quad "),
                       Found, To);
        OS << '\n';
        Address += To.Size;
        continue;
      }
      ++Word;
    }
    if (Word != Found.References.end())
      End = std::min(End, Word->first);
    printBytes(OS, StringRef(Data.Bytes)
                       .slice(Address - Data.Address, End - Data.Address));
    Address = End;
  }
}

//===- Relocations.cpp - Relocate as the loader of v0 to v2 does ----------===//
//
// The loader gives each call a key, applies relocations wherever they point,
// and looks keys up only when they run. The same steps are taken here, so that
// no relocation can make the listing differ from what runs.
//
//===----------------------------------------------------------------------===//

#include "Image.h"

#include "Platform/Syscalls.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace llvm::support::endian;
using namespace sbf;
using namespace sbf::inspect;
using linker::ProgramRegion;

namespace {

using SymbolEntry = ELFFile::Elf_Sym;
using RelocationEntry = ELFFile::Elf_Rel;

/// With the terminator.
constexpr size_t MaxSymbolName = 64;

class Relocator {
public:
  Relocator(Image &Program, const SectionHeader &Text, std::string &Memory)
      : Program(Program), Text(Text), Memory(Memory),
        Code(reinterpret_cast<Slot *>(&Memory[Text.sh_offset]),
             Program.getCode().size()),
        Names(Program.findSection(".dynstr")) {}

  void run();

private:
  void readTags();
  const SectionHeader *findSectionAt(uint64_t Address) const;
  ArrayRef<RelocationEntry> readEntries();
  void readSymbols();
  uint32_t registerFunction(uint64_t Index, StringRef Name = {});
  std::string apply(const RelocationEntry &Entry);
  std::string bind(const SymbolEntry &Callee, Slot &Call);
  void resolveCalls();

  Image &Program;
  const SectionHeader &Text;
  std::string &Memory;
  MutableArrayRef<Slot> Code;
  const SectionHeader *Names;
  uint64_t Tags[DT_RELENT + 1] = {};
  ArrayRef<SymbolEntry> Symbols;
  /// By key: the slots of functions, and the names of all else.
  DenseMap<uint64_t, uint64_t> Functions;
  DenseMap<uint64_t, StringRef> Imports;
};

} // namespace

void Relocator::readTags() {
  std::optional<ArrayRef<ELFFile::Elf_Dyn>> Table;
  const auto *Segment = find_if(Program.Segments, [](const auto &Next) {
    return Next.p_type == PT_DYNAMIC;
  });
  if (Segment != Program.Segments.end())
    Table = Program.getTable<ELFFile::Elf_Dyn>(Segment->p_offset,
                                               Segment->p_filesz);
  const auto *Section = find_if(Program.Sections, [](const auto &Next) {
    return Next.sh_type == SHT_DYNAMIC;
  });
  if (!Table && Section != Program.Sections.end()) {
    Table = Program.getTable<ELFFile::Elf_Dyn>(Section->sh_offset,
                                               Section->sh_size);
    Program.require(Table.has_value(), Stage::Load,
                    "the dynamic section is not a table of tags");
  }
  for (const ELFFile::Elf_Dyn &Tag :
       Table.value_or(ArrayRef<ELFFile::Elf_Dyn>())) {
    if (Tag.getTag() == DT_NULL)
      break;
    if (uint64_t(Tag.getTag()) < std::size(Tags))
      Tags[Tag.getTag()] = Tag.getVal();
  }
}

const SectionHeader *Relocator::findSectionAt(uint64_t Address) const {
  const SectionHeader *Found = find_if(Program.Sections, [&](const auto &Next) {
    return Next.sh_addr == Address;
  });
  return Found == Program.Sections.end() ? nullptr : Found;
}

ArrayRef<RelocationEntry> Relocator::readEntries() {
  uint64_t Address = Tags[DT_REL], Offset = UINT64_MAX;
  if (!Address)
    return {};
  const auto *Segment = find_if(Program.Segments, [&](const auto &Next) {
    return Next.p_vaddr + Next.p_memsz < Next.p_vaddr ||
           Address - Next.p_vaddr < Next.p_memsz;
  });
  if (Segment == Program.Segments.end()) {
    if (const SectionHeader *Section = findSectionAt(Address))
      Offset = Section->sh_offset;
  } else if (Segment->p_vaddr + Segment->p_memsz >= Segment->p_vaddr) {
    Offset =
        SaturatingAdd<uint64_t>(Address - Segment->p_vaddr, Segment->p_offset);
  }
  auto Table = Program.getTable<RelocationEntry>(Offset, Tags[DT_RELSZ]);
  if (Program.require(Table && !Table->empty() &&
                          Tags[DT_RELENT] == sizeof(RelocationEntry),
                      Stage::Load,
                      "DT_REL, DT_RELSZ and DT_RELENT describe no table of "
                      "relocations"))
    return *Table;
  return {};
}

void Relocator::readSymbols() {
  if (!Tags[DT_SYMTAB])
    return;
  std::optional<ArrayRef<SymbolEntry>> Table;
  if (const SectionHeader *Section = findSectionAt(Tags[DT_SYMTAB]);
      Section && is_contained({SHT_SYMTAB, SHT_DYNSYM}, Section->sh_type))
    Table = Program.getTable<SymbolEntry>(Section->sh_offset, Section->sh_size);
  if (Program.require(Table.has_value(), Stage::Load,
                      "DT_SYMTAB is not the address of a table of symbols"))
    Symbols = *Table;
}

uint32_t Relocator::registerFunction(uint64_t Index, StringRef Name) {
  char Bytes[sizeof(Index)];
  write64le(Bytes, Index);
  uint32_t Key = hashSymbolName(
      Name == "entrypoint" ? Name : StringRef(Bytes, sizeof(Bytes)));
  Program.require(Functions.try_emplace(Key, Index).first->second == Index &&
                      !lookupSyscall(Key),
                  Stage::Load,
                  "the hash of the function at {0:x} is taken by another",
                  Program.getAddress(Index));
  return Key;
}

std::string Relocator::bind(const SymbolEntry &Callee, Slot &Call) {
  auto Name = Program.getString(Names, Callee.st_name, MaxSymbolName);
  if (!Name)
    return "its symbol needs a name of at most 63 characters in '.dynstr'";
  if (Callee.getType() == STT_FUNC && Callee.st_value != 0) {
    uint64_t Offset = Callee.st_value - Text.sh_addr;
    if (Offset >= Text.sh_size)
      return formatv("'{0}' is outside the code", *Name);
    Call.Immediate = registerFunction(Offset / SlotSize, *Name);
    return "";
  }
  uint32_t Hash = hashSymbolName(*Name);
  Call.Immediate = Hash;
  if (Imports.try_emplace(Hash, *Name).second) {
    const Syscall *Known = lookupSyscall(Hash);
    Program.require(Known && Known->Live, Stage::Deploy,
                    "mainnet has no syscall '{0}' for new programs", *Name);
  }
  return "";
}

/// Returns the fault, or an empty string.
std::string Relocator::apply(const RelocationEntry &Entry) {
  uint64_t Offset = Entry.r_offset;
  uint32_t Type = Entry.getType(false), Index = Entry.getSymbol(false);
  if (!is_contained<uint32_t>(
          {R_BPF_64_64, linker::R_BPF_64_RELATIVE, R_BPF_64_32}, Type))
    return formatv("its type is {0}, and the loader knows 1, 8 and 10", Type);
  bool IsRelative = Type == linker::R_BPF_64_RELATIVE;
  bool IsInCode = Offset - Text.sh_offset < Program.Text.Bytes.size();
  bool IsWide = Type == R_BPF_64_64 || (IsRelative && IsInCode);
  if (!Program.holds(Offset, (IsWide ? 2 : 1) * SlotSize))
    return "it is outside the file";
  if (!IsRelative && Index >= Symbols.size())
    return "it has no symbol";

  auto *Place = reinterpret_cast<Slot *>(&Memory[Offset]);
  if (Type == R_BPF_64_32)
    return bind(Symbols[Index], *Place);
  if (!IsWide) {
    uint64_t Value = ProgramRegion + uint32_t(Place->Immediate);
    write64le(Place, Value);
    Program.References[ProgramRegion + Offset].Target = Value;
    return "";
  }
  uint64_t Value = IsRelative
                       ? linker::getWideImmediate(Place)
                       : SaturatingAdd<uint64_t>(Symbols[Index].st_value,
                                                 uint32_t(Place->Immediate));
  if (IsRelative && Value == 0)
    return "its address is 0";
  Value += Value < ProgramRegion ? ProgramRegion : 0;
  linker::setWideImmediate(Place, Value);
  Program.References[ProgramRegion + Offset].Target = Value;
  return "";
}

void Relocator::resolveCalls() {
  for (auto [Index, Call] : enumerate(Code)) {
    if (Call.Opcode != linker::Call)
      continue;
    uint64_t Address = Program.getAddress(Index);
    uint32_t Key = Call.Immediate;
    Call.Immediate = -1;
    Program.References.erase(Address);
    if (const Syscall *Known = lookupSyscall(Key))
      Program.References[Address].External = Known->Name;
    else if (auto Callee = Functions.find(Key); Callee != Functions.end())
      Call.Immediate = Callee->second - Index - 1;
    else if (StringRef Name = Imports.lookup(Key); !Name.empty())
      Program.References[Address].External = Name;
    else
      Program.require(false, Stage::Run,
                      "the call at {0:x} is to no function and no syscall",
                      Address);
  }
}

void Relocator::run() {
  readTags();
  readSymbols();
  for (auto [Index, Call] : enumerate(Code)) {
    uint64_t Target = Index + 1 + Call.Immediate;
    if (Call.Opcode == linker::Call && Call.Immediate != -1 &&
        Program.require(Target < Code.size(), Stage::Load,
                        "the call at {0:x} leaves the code",
                        Program.getAddress(Index)))
      Call.Immediate = registerFunction(Target);
  }
  for (const RelocationEntry &Entry : readEntries()) {
    StringRef Name;
    if (uint32_t Index = Entry.getSymbol(false); Index < Symbols.size())
      Name = Program.getString(Names, Symbols[Index].st_name, MaxSymbolName)
                 .value_or("");
    Program.Relocations.push_back(
        {"", Entry.r_offset, Entry.getType(false), Name});
    std::string Fault = apply(Entry);
    Program.require(Fault.empty(), Stage::Load,
                    "the relocation of offset {0:x}: {1}",
                    uint64_t(Entry.r_offset), Fault);
  }
  if (Program.Entry)
    Functions[hashSymbolName("entrypoint")] =
        (*Program.Entry - Program.Text.Address) / SlotSize;
  resolveCalls();
}

void inspect::applyRelocations(Image &Program, const SectionHeader &Text,
                               std::string &Memory) {
  Relocator(Program, Text, Memory).run();
}

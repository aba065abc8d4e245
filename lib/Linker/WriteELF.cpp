//===- WriteELF.cpp - Wrap the image in the least that the loader takes ---===//
//
// The strict form (v3) is a header, one or two segments, and no sections. The
// older form has sections and no segments, with dynamic relocations only if
// there are syscalls to bind.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"
#include "SectionTable.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::linker;

uint64_t linker::getHeadersSize(const Program &P) {
  unsigned Segments = !P.Arch.StrictELF ? 0 : P.Constants.empty() ? 1 : 2;
  return sizeof(Types::Ehdr) + Segments * sizeof(Types::Phdr);
}

static void writeSegments(Program &P, Types::Ehdr &Header) {
  std::vector<Types::Phdr> Table;
  auto Add = [&](const Segment &Part, unsigned Flags) {
    Types::Phdr &Entry = Table.emplace_back();
    Entry.p_type = PT_LOAD;
    Entry.p_flags = Flags;
    Entry.p_offset = Part.FileOffset;
    Entry.p_paddr = Part.Address;
    Entry.p_vaddr = Part.Address;
    Entry.p_memsz = Part.Size;
    Entry.p_filesz = Part.Size;
    Entry.p_align = SlotSize;
  };
  if (!P.Constants.empty())
    Add(P.ReadOnlyData, PF_R);
  Add(P.Text, PF_X);
  Header.e_phoff = sizeof(Header);
  Header.e_phnum = Table.size();
  copy(asBytes(Table), P.Image.begin() + sizeof(Header));
}

namespace {

/// Appends the tables of the older form. An address there is a file offset.
class SectionWriter : SectionTable {
public:
  explicit SectionWriter(Program &P) : P(P) {}

  void write(Types::Ehdr &Header);

private:
  Types::Shdr &addSection(StringRef Name, unsigned Type, Segment Part);
  Segment append(StringRef Bytes);
  void addSyscallTables();

  Program &P;
};

} // namespace

Types::Shdr &SectionWriter::addSection(StringRef Name, unsigned Type,
                                       Segment Part) {
  Types::Shdr &Entry = addHeader(Name, Type, Part.FileOffset, Part.Size);
  Entry.sh_flags = SHF_ALLOC;
  Entry.sh_addr = Part.FileOffset;
  Entry.sh_addralign = SlotSize;
  return Entry;
}

Segment SectionWriter::append(StringRef Bytes) {
  P.Image.resize(alignTo(P.Image.size(), SlotSize));
  Segment Part{0, P.Image.size(), Bytes.size()};
  P.Image += Bytes;
  return Part;
}

void SectionWriter::addSyscallTables() {
  std::vector<Types::Sym> Symbols(1);
  std::vector<Types::Rel> Relocations;
  DenseMap<const Syscall *, uint32_t> Indices;
  for (const SyscallSite &Site : P.SyscallSites) {
    auto [Index, IsNew] = Indices.try_emplace(Site.Callee, Symbols.size());
    if (IsNew) {
      Symbols.emplace_back().st_name = addName(Site.Callee->Name);
      Symbols.back().setBindingAndType(STB_GLOBAL, STT_NOTYPE);
    }
    Relocations.emplace_back().r_offset = Site.FileOffset;
    Relocations.back().setSymbolAndType(Index->second, R_BPF_64_32, false);
  }

  uint32_t SymbolsIndex = Sections.size(), NamesIndex = SymbolsIndex + 3;
  auto AddTable = [&](StringRef Name, unsigned Type, const auto &Table,
                      uint32_t Link) {
    Types::Shdr &Entry = addSection(Name, Type, append(asBytes(Table)));
    Entry.sh_entsize = sizeof(Table.front());
    Entry.sh_link = Link;
    return uint64_t(Entry.sh_addr);
  };
  uint64_t SymbolsAddress =
      AddTable(".dynsym", SHT_DYNSYM, Symbols, NamesIndex);
  Sections.back().sh_info = 1; // The first symbol that is not local.
  uint64_t RelocationsAddress =
      AddTable(".rel.dyn", SHT_REL, Relocations, SymbolsIndex);

  std::vector<Types::Dyn> Dynamic;
  auto AddTag = [&](unsigned Tag, uint64_t Value) {
    Dynamic.emplace_back().d_tag = Tag;
    Dynamic.back().d_un.d_val = Value;
  };
  AddTag(DT_SYMTAB, SymbolsAddress);
  AddTag(DT_REL, RelocationsAddress);
  AddTag(DT_RELSZ, asBytes(Relocations).size());
  AddTag(DT_RELENT, sizeof(Types::Rel));
  AddTag(DT_NULL, 0);
  AddTable(".dynamic", SHT_DYNAMIC, Dynamic, NamesIndex);
}

void SectionWriter::write(Types::Ehdr &Header) {
  addSection(".text", SHT_PROGBITS, P.Text).sh_flags |= SHF_EXECINSTR;
  if (P.ReadOnlyData.Size != 0)
    addSection(".rodata", SHT_PROGBITS, P.ReadOnlyData);
  if (!P.SyscallSites.empty())
    addSyscallTables();

  // The table of names has to hold its own.
  Types::Shdr &NameTable = addSection(".dynstr", SHT_STRTAB, {});
  NameTable.sh_offset = append(Names).FileOffset;
  NameTable.sh_addr = NameTable.sh_offset;
  NameTable.sh_size = Names.size();

  Header.e_shoff = append(asBytes(Sections)).FileOffset;
  Header.e_shnum = Sections.size();
  Header.e_shstrndx = Sections.size() - 1;
}

Error linker::writeELF(Program &P) {
  Types::Ehdr Header{};
  copy(StringRef(ElfMagic), Header.e_ident);
  Header.e_ident[EI_CLASS] = ELFCLASS64;
  Header.e_ident[EI_DATA] = ELFDATA2LSB;
  Header.e_version = EV_CURRENT;
  Header.e_ident[EI_VERSION] = EV_CURRENT;
  Header.e_type = ET_DYN;
  Header.e_machine = EM_BPF;
  Header.e_flags = P.Arch.Number;
  Header.e_ehsize = sizeof(Types::Ehdr);
  Header.e_phentsize = sizeof(Types::Phdr);
  Header.e_shentsize = sizeof(Types::Shdr);
  Header.e_entry = P.Startup ? P.Startup->Address : P.Entry->getAddress();

  if (P.Arch.StrictELF) {
    writeSegments(P, Header);
  } else {
    Header.e_entry -= ProgramRegion;
    SectionWriter(P).write(Header);
  }
  std::memcpy(P.Image.data(), &Header, sizeof(Header));
  return checkFileSize(P.Image.size());
}

//===- WriteDebugFile.cpp - The side file of symbols and DWARF ------------===//
//
// Addresses in it are the VM's. It repeats the code and the constants, so that
// a debugger can read them and a reader can tell whether it is out of date.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"
#include "SectionTable.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::linker;

namespace {

class DebugWriter : SectionTable {
public:
  explicit DebugWriter(Program &P) : P(P) {}

  std::string write();

private:
  Types::Shdr &addSection(StringRef Name, unsigned Type, StringRef Bytes);
  void addMemory(StringRef Name, unsigned Flags, uint64_t Address,
                 uint64_t Size, StringRef Bytes = {});
  void addGlobals();
  void addDWARF();
  void addSymbols();

  Program &P;
  std::string File = std::string(sizeof(Types::Ehdr), '\0');
};

} // namespace

Types::Shdr &DebugWriter::addSection(StringRef Name, unsigned Type,
                                     StringRef Bytes) {
  File.resize(alignTo(File.size(), SlotSize));
  Types::Shdr &Entry = addHeader(Name, Type, File.size(), Bytes.size());
  Entry.sh_addralign = 1;
  File += Bytes;
  return Entry;
}

void DebugWriter::addMemory(StringRef Name, unsigned Flags, uint64_t Address,
                            uint64_t Size, StringRef Bytes) {
  if (Size == 0)
    return;
  Types::Shdr &Entry =
      addSection(Name, Bytes.empty() ? SHT_NOBITS : SHT_PROGBITS, Bytes);
  Entry.sh_flags = SHF_ALLOC | Flags;
  Entry.sh_addr = Address;
  Entry.sh_size = Size;
}

void DebugWriter::addGlobals() {
  for (uint64_t Region : {StackRegion, HeapRegion}) {
    uint64_t Start = UINT64_MAX, End = 0;
    for (const Chunk *Global : P.Globals)
      if (Hi_32(Global->Address) == Hi_32(Region)) {
        Start = std::min(Start, Global->Address);
        End = std::max(End, Global->Address + Global->Size);
      }
    if (End)
      addMemory(".bss", SHF_WRITE, Start, End - Start);
  }
}

/// The value of a relocation in the debug section of this name.
static uint64_t evaluate(const Relocation &Use, StringRef Section) {
  const Chunk *Home = Use.Target->Home;
  if (!Home || Home->Live || Home->Kind == Chunk::Debug)
    return Use.Target->getAddress() + Use.Addend;
  // Readers know -1 for stripped code, except where it selects a base.
  return Section == ".debug_ranges" || Section == ".debug_loc" ? -2 : -1;
}

void DebugWriter::addDWARF() {
  // The address of a part of a debug section is its offset in the whole.
  MapVector<StringRef, std::string> Joined;
  auto Parts = make_filter_range(
      P.Chunks, [](const Chunk &Part) { return Part.Kind == Chunk::Debug; });
  for (Chunk &Part : Parts) {
    Part.Address = Joined[Part.Name].size();
    Joined[Part.Name] += Part.Contents;
  }
  for (const Chunk &Part : Parts)
    for (const Relocation &Use : Part.Relocations) {
      char *Place = &Joined[Part.Name][Part.Address + Use.Offset];
      if (Use.Type == R_BPF_64_ABS64)
        support::endian::write64le(Place, evaluate(Use, Part.Name));
      else
        support::endian::write32le(Place, evaluate(Use, Part.Name));
    }
  for (const auto &[Name, Bytes] : Joined)
    addSection(Name, SHT_PROGBITS, Bytes);
}

void DebugWriter::addSymbols() {
  std::vector<Types::Sym> Table(1);
  auto Add = [&](StringRef Name, const Chunk &Home, uint64_t Offset,
                 uint64_t Size, bool IsFunction) {
    auto Holder = find_if(drop_begin(Sections), [&](const Types::Shdr &Next) {
      return Next.sh_flags & SHF_ALLOC &&
             Home.Address - Next.sh_addr < Next.sh_size;
    });
    if (Holder == Sections.end())
      return;
    Types::Sym &Entry = Table.emplace_back();
    Entry.st_name = addName(Name);
    Entry.st_value = Home.Address + Offset;
    Entry.st_size = Size;
    Entry.st_shndx = Holder - Sections.begin();
    Entry.setBindingAndType(STB_LOCAL, IsFunction                 ? STT_FUNC
                                       : Home.Kind == Chunk::Code ? STT_NOTYPE
                                                                  : STT_OBJECT);
  };
  if (P.Startup)
    Add("_start", *P.Startup, 0, P.Startup->Size, true);
  for (const Symbol &Named : P.Symbols)
    if (Named.Home && Named.Home->Live && Named.IsNamed)
      Add(Named.Name, *Named.Home, Named.Value, Named.Size, Named.IsFunction);

  Types::Shdr &Entry = addSection(".symtab", SHT_SYMTAB, asBytes(Table));
  Entry.sh_entsize = sizeof(Types::Sym);
  Entry.sh_link = Sections.size();
  Entry.sh_info = Table.size(); // The first symbol that is not local.
}

std::string DebugWriter::write() {
  for (auto [Name, Flags, Part] :
       {std::tuple(".text", unsigned(SHF_EXECINSTR), P.Text),
        std::tuple(".rodata", 0U, P.ReadOnlyData)})
    addMemory(Name, Flags, Part.Address, Part.Size,
              StringRef(P.Image).substr(Part.FileOffset, Part.Size));
  addGlobals();
  addDWARF();
  addSymbols();
  // The table of names has to hold its own.
  addSection(".strtab", SHT_STRTAB, {});
  Sections.back().sh_size = Names.size();
  File += Names;
  File.resize(alignTo(File.size(), SlotSize));

  Types::Ehdr Header;
  std::memcpy(&Header, P.Image.data(), sizeof(Header));
  // lldb opens no file of a machine that it does not know. This one has the
  // same sizes of types, and numbers its registers in order.
  Header.e_machine = EM_RISCV;
  Header.e_flags = 0;
  Header.e_type = ET_EXEC;
  Header.e_entry = P.Startup ? P.Startup->Address : P.Entry->getAddress();
  Header.e_phoff = 0;
  Header.e_phnum = 0;
  Header.e_shoff = File.size();
  Header.e_shnum = Sections.size();
  Header.e_shstrndx = Sections.size() - 1;
  std::memcpy(File.data(), &Header, sizeof(Header));
  return File + asBytes(Sections).str();
}

std::string linker::writeDebugFile(Program &P) {
  return DebugWriter(P).write();
}

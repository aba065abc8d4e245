//===- ReadSections.cpp - Read a program as the loader of v0 to v2 does ---===//

#include "Image.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::inspect;
using linker::ProgramRegion;

using SegmentHeader = ELFFile::Elf_Phdr;

/// With the terminator.
constexpr size_t MaxSectionName = 16;

namespace {

/// A part of the file.
struct Extent {
  uint64_t Offset, Size;

  uint64_t getEnd() const { return SaturatingAdd(Offset, Size); }
  bool overlaps(Extent Other) const {
    return getEnd() > Other.Offset && Other.getEnd() > Offset;
  }
};

} // namespace

static void checkHeader(Image &Program) {
  const ELFFile::Elf_Ehdr &Header = Program.getHeader();
  Program.require(Header.e_type == ET_DYN, Stage::Load,
                  "e_type is {0}, and must be 3", Header.e_type);
  Program.require(Header.e_ident[EI_OSABI] == ELFOSABI_NONE, Stage::Load,
                  "the OS ABI in e_ident must be 0");
  Program.require(Header.e_ident[EI_VERSION] == EV_CURRENT &&
                      Header.e_version == EV_CURRENT,
                  Stage::Load, "the ELF version must be 1");
  Program.require(Header.e_ehsize == sizeof(Header) &&
                      Header.e_phentsize == sizeof(SegmentHeader) &&
                      Header.e_shentsize == sizeof(SectionHeader),
                  Stage::Load,
                  "e_ehsize and e_shentsize must be 64, and e_phentsize 56");
}

static void readProgramHeaders(Image &Program, Extent Table) {
  auto Segments = Program.getTable<SegmentHeader>(Table.Offset, Table.Size);
  if (!Program.require(
          Segments.has_value(), Stage::Load,
          "the program headers are misaligned or outside the file"))
    return;
  Program.Segments = *Segments;
  uint64_t Previous = 0;
  for (auto [Index, Segment] : enumerate(*Segments)) {
    if (Segment.p_type != PT_LOAD)
      continue;
    Program.require(Segment.p_vaddr >= std::exchange(Previous, Segment.p_vaddr),
                    Stage::Load, "segment {0} is out of order", Index);
    Program.require(Program.holds(Segment.p_offset, Segment.p_filesz),
                    Stage::Load, "segment {0} is outside the file", Index);
  }
}

static void checkPlaces(Image &Program, Extent Segments, Extent Sections) {
  Extent Header{0, sizeof(ELFFile::Elf_Ehdr)};
  Program.require(!Header.overlaps(Segments) && !Header.overlaps(Sections) &&
                      !Segments.overlaps(Sections),
                  Stage::Load, "the header and its tables overlap");
  uint64_t Previous = 0;
  for (auto [Index, Section] : enumerate(Program.Sections)) {
    Extent Part{Section.sh_offset, Section.sh_size};
    Program.require(Program.holds(Part.Offset, Part.Size), Stage::Load,
                    "section {0} is outside the file", Index);
    if (Section.sh_type == SHT_NOBITS)
      continue;
    Program.require(!Part.overlaps(Header) && !Part.overlaps(Segments) &&
                        !Part.overlaps(Sections),
                    Stage::Load, "section {0} overlaps the headers", Index);
    Program.require(Part.Offset >= std::exchange(Previous, Part.getEnd()),
                    Stage::Load,
                    "section {0} starts before the one above it ends", Index);
  }
}

static void checkNames(Image &Program) {
  Program.require(Program.Sections.front().sh_type == SHT_NULL, Stage::Load,
                  "section 0 must be the null section");
  StringSet<> Seen;
  for (auto [Index, Section] : enumerate(Program.Sections)) {
    StringRef Name = Program.getName(Section);
    Program.require(Program
                        .getString(Program.getSectionNames(), Section.sh_name,
                                   MaxSectionName)
                        .has_value(),
                    Stage::Load,
                    "section {0} ('{1}') needs a name of at most 15 characters",
                    Index, Name);
    if (is_contained({".text", ".symtab", ".strtab", ".dynstr"}, Name))
      Program.require(Seen.insert(Name).second, Stage::Load,
                      "more than one section is named '{0}'", Name);
    bool IsWritable =
        Section.sh_flags & SHF_WRITE && Section.sh_flags & SHF_ALLOC;
    Program.require(!Name.starts_with(".bss") &&
                        !(IsWritable && Name.starts_with(".data") &&
                          !Name.starts_with(".data.rel")),
                    Stage::Load, "'{0}' is writable, and no program memory is",
                    Name);
  }
}

static uint64_t getFileSize(const SectionHeader &Section) {
  return Section.sh_type == SHT_NOBITS ? 0 : uint64_t(Section.sh_size);
}

/// Joins the mapped sections other than the code, with zeros between them.
static void readConstants(Image &Program, StringRef Memory) {
  SmallVector<const SectionHeader *> Mapped;
  uint64_t Lowest = UINT64_MAX, Highest = 0;
  for (const SectionHeader &Section : Program.Sections) {
    StringRef Name = Program.getName(Section);
    if (!is_contained({".text", ".rodata", ".data.rel.ro", ".eh_frame"}, Name))
      continue;
    Program.require(Section.sh_addr == Section.sh_offset, Stage::Deploy,
                    "the address of '{0}' is not its offset in the file", Name);
    if (!Program.require(
            Program.holds(Section.sh_addr, getFileSize(Section)), Stage::Load,
            "the address of '{0}' is beyond the size of the file", Name) ||
        Name == ".text" || getFileSize(Section) == 0)
      continue;
    Mapped.push_back(&Section);
    Lowest = std::min<uint64_t>(Lowest, Section.sh_addr);
    Highest = std::max<uint64_t>(Highest, Section.sh_addr + Section.sh_size);
  }
  if (Mapped.empty())
    return;

  Region &Constants = Program.Constants;
  Lowest = alignDown(Lowest, SlotSize);
  Constants.Address = ProgramRegion + Lowest;
  Constants.Bytes.resize(Highest - Lowest);
  // Sections that overlap could otherwise have the file copied many times.
  uint64_t Copied = 0;
  for (const SectionHeader *Section : Mapped) {
    Copied += Section->sh_size;
    if (Copied <= Memory.size())
      copy(Memory.substr(Section->sh_offset, Section->sh_size),
           Constants.Bytes.begin() + (Section->sh_addr - Lowest));
  }
}

Error inspect::readSections(Image &Program) {
  checkHeader(Program);
  const ELFFile::Elf_Ehdr &Header = Program.getHeader();
  Extent Segments{Header.e_phoff, Header.e_phnum * sizeof(SegmentHeader)},
      Sections{Header.e_shoff, Header.e_shnum * sizeof(SectionHeader)};
  if (!Program.holds(Sections.Offset, Sections.Size))
    return refuse("the file is cut short: it has {0} bytes, and its section "
                  "headers take {1} from offset {2}",
                  Program.getBytes().size(), Sections.Size, Sections.Offset);
  auto Table = Program.getTable<SectionHeader>(Sections.Offset, Sections.Size);
  if (!Table)
    return refuse("the section headers are not aligned to 8 bytes");
  Program.Sections = *Table;
  const SectionHeader *Text = Program.findSection(".text");
  if (!Text)
    return refuse("no section is named '.text', as {0} needs",
                  Program.Arch.Name);
  if (!Program.holds(Text->sh_offset, Text->sh_size) ||
      Text->sh_addr >= ProgramRegion)
    return refuse("the section '.text' is outside the file");

  readProgramHeaders(Program, Segments);
  checkPlaces(Program, Segments, Sections);
  checkNames(Program);

  Program.Text.Address = ProgramRegion + Text->sh_addr;
  Program.Text.Bytes.resize(getFileSize(*Text));
  uint64_t Start = Header.e_entry - Text->sh_addr;
  if (Program.require(
          Start < Program.Text.Bytes.size() && Start % SlotSize == 0,
          Stage::Load, "the entry point, {0:x}, is no slot of the code",
          uint64_t(Header.e_entry)))
    Program.Entry = Program.Text.Address + Start;

  std::string Memory = Program.getBytes().str();
  applyRelocations(Program, *Text, Memory);
  Program.Text.Bytes = Memory.substr(Text->sh_offset, getFileSize(*Text));
  readConstants(Program, Memory);
  return Error::success();
}

//===- ReadSegments.cpp - Read a program as the loader of v3 does ---------===//

#include "Image.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::inspect;

using SegmentHeader = ELFFile::Elf_Phdr;

static void checkHeader(Image &Program) {
  const ELFFile::Elf_Ehdr &Header = Program.getHeader();
  Program.require(
      Header.e_machine == EM_BPF, Stage::Load,
      "e_machine is {0}, and {1} needs 247; 'sbf convert' changes it",
      Header.e_machine, Program.Arch.Name);
  Program.require(Program.getBytes().slice(EI_OSABI, EI_NIDENT).ltrim('\0') ==
                      "",
                  Stage::Load, "the last nine bytes of e_ident must be zeros");
  Program.require(Header.e_ident[EI_VERSION] == EV_CURRENT &&
                      Header.e_version == EV_CURRENT,
                  Stage::Load, "the ELF version must be 1");
  Program.require(
      Header.e_ehsize == sizeof(Header) && Header.e_phoff == sizeof(Header) &&
          Header.e_phentsize == sizeof(SegmentHeader),
      Stage::Load, "e_ehsize and e_phoff must be 64, and e_phentsize 56");
}

/// Reads the segment that must come at `Offset`, and moves that past it.
static Error readSegment(Image &Program, const SegmentHeader &Segment,
                         StringRef Role, unsigned Flags, uint64_t &Offset,
                         Region &Result) {
  if (!Program.holds(Segment.p_offset, Segment.p_filesz))
    return refuse("the file is cut short: it has {0} bytes, and the {1} takes "
                  "{2} from offset {3}",
                  Program.getBytes().size(), Role, Segment.p_filesz,
                  Segment.p_offset);
  Program.require(
      Segment.p_type == PT_LOAD && Segment.p_flags == Flags, Stage::Load,
      "the segment of the {0} must have p_type 1 and p_flags {1}", Role, Flags);
  Program.require(Segment.p_offset == Offset, Stage::Load,
                  "the {0} must start at offset {1}, with no gap before it",
                  Role, Offset);
  Program.require(Segment.p_vaddr == Result.Address &&
                      Segment.p_paddr == Result.Address,
                  Stage::Load, "p_vaddr and p_paddr of the {0} must be {1:x}",
                  Role, Result.Address);
  Program.require(Segment.p_memsz == Segment.p_filesz &&
                      Segment.p_filesz % SlotSize == 0,
                  Stage::Load,
                  "p_memsz and p_filesz of the {0} must be the same multiple "
                  "of 8",
                  Role);
  Result.Bytes = Program.getBytes().substr(Segment.p_offset, Segment.p_filesz);
  Offset += Segment.p_filesz;
  return Error::success();
}

Error inspect::readSegments(Image &Program) {
  checkHeader(Program);
  const ELFFile::Elf_Ehdr &Header = Program.getHeader();
  uint64_t TableSize = Header.e_phnum * sizeof(SegmentHeader);
  auto Table = Program.getTable<SegmentHeader>(sizeof(Header), TableSize);
  if (!Table)
    return refuse("the file is cut short: it ends within its program headers");
  ArrayRef<SegmentHeader> Rest = Program.Segments = *Table;

  uint64_t Offset = sizeof(Header) + TableSize;
  if (!Rest.empty() && Rest.front().p_flags == PF_R)
    if (Error Failure =
            readSegment(Program, Rest.consume_front(), "read-only data", PF_R,
                        Offset, Program.Constants))
      return Failure;
  if (Rest.empty())
    return refuse("no program header describes the code, as {0} needs",
                  Program.Arch.Name);
  Program.Text.Address = linker::ProgramRegion;
  if (Error Failure = readSegment(Program, Rest.front(), "code", PF_X, Offset,
                                  Program.Text))
    return Failure;

  if (Program.require(Program.Text.contains(Header.e_entry) &&
                          Header.e_entry % SlotSize == 0,
                      Stage::Load,
                      "the entry point, {0:x}, is no slot of the code",
                      uint64_t(Header.e_entry)))
    Program.Entry = Header.e_entry;
  return Error::success();
}

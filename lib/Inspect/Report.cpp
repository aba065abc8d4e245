//===- Report.cpp - Describe a file as JSON -------------------------------===//

#include "Inspect/Inspect.h"
#include "Outline.h"
#include "Platform/Syscalls.h"
#include "SourceMap.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::inspect;
using json::Array;
using json::Object;

/// A name from the file, in printable ASCII.
static std::string escape(StringRef Name) {
  std::string Text;
  raw_string_ostream(Text).write_escaped(Name, /*UseHexEscapes=*/true);
  return Text;
}

static std::string spellFlags(uint64_t Flags,
                              ArrayRef<std::pair<uint64_t, char>> Letters) {
  std::string Text;
  for (auto [Bit, Letter] : Letters)
    if (Flags & Bit)
      Text += Letter;
  return Text;
}

static Array describeSegments(const Image &Program) {
  Array Rows;
  for (const ELFFile::Elf_Phdr &Segment : Program.Segments)
    Rows.push_back(
        Object{{"type", Segment.p_type == PT_LOAD ? "LOAD"
                        : Segment.p_type == PT_DYNAMIC
                            ? "DYNAMIC"
                            : "0x" + utohexstr(Segment.p_type, true)},
               {"flags", spellFlags(Segment.p_flags,
                                    {{PF_R, 'R'}, {PF_W, 'W'}, {PF_X, 'X'}})},
               {"offset", uint64_t(Segment.p_offset)},
               {"address", uint64_t(Segment.p_vaddr)},
               {"size", uint64_t(Segment.p_filesz)}});
  return Rows;
}

static Array describeSections(const Image &Program) {
  Array Rows;
  for (const SectionHeader &Section : Program.Sections) {
    StringRef Type = object::getELFSectionTypeName(EM_BPF, Section.sh_type);
    Type.consume_front("SHT_");
    if (Section.sh_type != SHT_NULL)
      Rows.push_back(Object{
          {"name", escape(Program.getName(Section).take_front(256))},
          {"type", Type},
          {"flags", spellFlags(Section.sh_flags, {{SHF_ALLOC, 'A'},
                                                  {SHF_WRITE, 'W'},
                                                  {SHF_EXECINSTR, 'X'}})},
          {"offset", uint64_t(Section.sh_offset)},
          {"address", uint64_t(Section.sh_addr)},
          {"size", uint64_t(Section.sh_size)}});
  }
  return Rows;
}

static Array describeRelocations(const Image &Program) {
  Array Rows;
  for (const RelocationRow &Row : Program.Relocations)
    Rows.push_back(Object{
        {"in", escape(Row.Section)},
        {"offset", Row.Offset},
        {"type", Row.Type == linker::R_BPF_64_RELATIVE
                     ? "R_BPF_64_RELATIVE"
                     : object::getELFRelocationTypeName(EM_BPF, Row.Type)},
        {"symbol", escape(Row.Symbol)}});
  return Rows;
}

static bool isSyscall(const Image &Program, StringRef Import) {
  return !Program.isObject() || lookupSyscall(Import);
}

static Array describeSyscalls(const Outline &Found) {
  std::map<StringRef, uint64_t> Counts;
  for (const Reference &To : make_second_range(Found.References))
    if (!To.External.empty() && isSyscall(Found.Program, To.External))
      ++Counts[To.External];
  Array Rows;
  for (auto [Name, Count] : Counts) {
    const Syscall *Known = lookupSyscall(Name);
    Rows.push_back(Object{{"name", escape(Name)},
                          {"calls", Count},
                          {"on_mainnet", Known && Known->Live}});
  }
  return Rows;
}

static Array describeFunctions(const Outline &Found) {
  Array Rows;
  for (const inspect::Function &Body : Found.Functions) {
    Array Calls, Syscalls;
    for (uint64_t Callee : Body.Callees)
      Calls.push_back(Found.Labels.at(Callee).Name);
    for (StringRef Import : Body.Imports)
      (isSyscall(Found.Program, Import) ? Syscalls : Calls)
          .push_back(escape(Import));
    const Label &Start = Found.Labels.at(Body.Address);
    Rows.push_back(Object{{"name", Start.Name},
                          {"address", Body.Address},
                          {"size", Body.Size},
                          {"stack", Body.StackBytes},
                          {"calls", std::move(Calls)},
                          {"syscalls", std::move(Syscalls)},
                          {"calls_indirectly", Body.CallsIndirectly},
                          {"address_taken", Start.IsAddressTaken}});
  }
  return Rows;
}

static Array describeProblems(const Image &Program) {
  constexpr const char *Stages[] = {"load", "deploy", "run"};
  Array Rows;
  for (auto [Index, Name] : enumerate(Stages)) {
    unsigned Unlisted = Program.ProblemCounts[Index];
    for (const auto &[When, Text] : Program.Problems)
      if (When == Stage(Index)) {
        Rows.push_back(Object{{"stage", Name}, {"message", escape(Text)}});
        --Unlisted;
      }
    if (Unlisted)
      Rows.push_back(Object{{"stage", Name},
                            {"message", formatv("and {0} more", Unlisted)}});
  }
  return Rows;
}

Expected<json::Value> sbf::describeFile(StringRef File, StringRef Debug) {
  SourceMap Sources;
  Expected<Image> Program = Sources.open(File, Debug);
  if (!Program)
    return Program.takeError();
  Outline Found(*Program);
  const ELFFile::Elf_Ehdr &Header = Program->getHeader();
  auto Passes = [&](Stage When) {
    return !Program->isObject() && !Program->ProblemCounts[unsigned(When)];
  };
  bool Deploys = Passes(Stage::Load) && Passes(Stage::Deploy);
  return Object{
      {"kind", Program->isObject() ? "object" : "program"},
      {"version", Program->Arch.Name},
      {"size", File.size()},
      {"code_size", Program->Text.Bytes.size()},
      {"data_size", Program->Constants.Bytes.size()},
      {"header", Object{{"type", uint16_t(Header.e_type)},
                        {"machine", uint16_t(Header.e_machine)},
                        {"flags", uint32_t(Header.e_flags)},
                        {"entry", uint64_t(Header.e_entry)}}},
      {"segments", describeSegments(*Program)},
      {"sections", describeSections(*Program)},
      {"relocations", describeRelocations(*Program)},
      {"syscalls", describeSyscalls(Found)},
      {"functions", describeFunctions(Found)},
      {"loads", Passes(Stage::Load)},
      {"deploys", Deploys},
      // One of the gates bars every version that has the older form of file.
      {"deploys_under_all_gates", Deploys && Program->Arch.StrictELF},
      {"problems", describeProblems(*Program)}};
}

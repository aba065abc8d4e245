//===- Image.cpp - What reading every form of file shares -----------------===//

#include "Image.h"

#include "Inspect/Inspect.h"
#include "Linker/Verifier.h"
#include "Platform/Syscalls.h"
#include "Target/SBF/SBF.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace sbf;
using namespace sbf::inspect;

std::optional<StringRef> Image::getString(const SectionHeader *Table,
                                          uint64_t Offset, size_t Limit) const {
  if (!Table || Table->sh_type != SHT_STRTAB)
    return std::nullopt;
  StringRef Rest =
      getBytes().substr(Table->sh_offset, Table->sh_size).substr(Offset, Limit);
  size_t End = Rest.find('\0');
  return End == StringRef::npos ? std::nullopt
                                : std::optional(Rest.take_front(End));
}

const SectionHeader *Image::getSectionNames() const {
  uint32_t Index = getHeader().e_shstrndx;
  if (Index == SHN_XINDEX && !Sections.empty())
    Index = Sections[0].sh_link;
  return Index && Index < Sections.size() ? &Sections[Index] : nullptr;
}

StringRef Image::getName(const SectionHeader &Section) const {
  return getString(getSectionNames(), Section.sh_name).value_or("");
}

const SectionHeader *Image::findSection(StringRef Name) const {
  const SectionHeader *Found =
      find_if(Sections,
              [&](const SectionHeader &Next) { return getName(Next) == Name; });
  return Found == Sections.end() ? nullptr : Found;
}

void inspect::addSymbols(Image &Program, const ELFFile &From, uint64_t Bias) {
  // The loader needs no symbols, so unreadable ones are only left out.
  auto Sections = expectedToOptional(From.sections());
  for (unsigned Kind : {SHT_SYMTAB, SHT_DYNSYM}) {
    ArrayRef<SectionHeader> Tables =
        Sections.value_or(ArrayRef<SectionHeader>());
    const SectionHeader *Table =
        find_if(Tables, [&](const SectionHeader &Next) {
          return Next.sh_type == Kind;
        });
    if (Table == Tables.end())
      continue;
    auto Entries = expectedToOptional(From.symbols(Table));
    auto Names = expectedToOptional(From.getStringTableForSymtab(*Table));
    if (!Entries || !Names)
      continue;
    for (const ELFFile::Elf_Sym &Entry : *Entries) {
      StringRef Name = Names->substr(Entry.st_name, 1024).split('\0').first;
      if (!Name.empty() && Entry.getType() <= STT_FUNC && Entry.isDefined() &&
          !Entry.isAbsolute())
        Program.Symbols.insert(
            {Entry.st_value + Bias, {Name, Entry.getType() == STT_FUNC}});
    }
  }
}

static Expected<linker::Version> checkIdentity(StringRef Bytes) {
  if (!Bytes.starts_with(ElfMagic))
    return refuse(
        "this is not an ELF file; name the .so that 'sbf build' writes");
  if (Bytes.size() < sizeof(ELFFile::Elf_Ehdr))
    return refuse("the file is cut short: it ends within its ELF header");
  const auto &Header =
      *reinterpret_cast<const ELFFile::Elf_Ehdr *>(Bytes.data());
  if (Header.getFileClass() != ELFCLASS64 ||
      Header.getDataEncoding() != ELFDATA2LSB)
    return refuse("this is not a little-endian ELF64 file");
  if (Header.e_machine != EM_BPF && Header.e_machine != linker::EM_SBF)
    return refuse("the file is for machine {0}, and SBF is 247 or 263",
                  Header.e_machine);
  std::vector<std::string> Names = getArchNames();
  if (Header.e_flags >= Names.size())
    return refuse("e_flags is {0:x}, which is none of the SBPF versions {1}",
                  uint32_t(Header.e_flags), join(Names, ", "));
  return linker::describeVersion(Names[Header.e_flags]);
}

/// Nothing on chain looks at these before they run.
static void checkStaticCall(Image &Program, size_t Index) {
  const Slot &Call = Program.getCode()[Index];
  uint64_t Address = Program.getAddress(Index);
  if (Call.getSource() == linker::CallsFunction) {
    std::string Fault =
        linker::Verifier::checkTarget(Program.getCode(), Index, Call.Immediate);
    Program.require(Fault.empty(), Stage::Run, "the call at {0:x}: {1}",
                    Address, Fault);
    return;
  }
  uint32_t Hash = Call.Immediate;
  const Syscall *Known =
      Call.getSource() == linker::CallsSyscall ? lookupSyscall(Hash) : nullptr;
  if (!Program.require(Known, Stage::Run,
                       "the call at {0:x} is to no function and no syscall",
                       Address))
    return;
  Program.References[Address].External = Known->Name;
  Program.require(Known->Live, Stage::Run,
                  "the call at {0:x} is to '{1}', which mainnet lacks", Address,
                  Known->Name);
}

static void checkCode(Image &Program) {
  Program.require(Program.Text.Bytes.size() % SlotSize == 0, Stage::Load,
                  "the size of the code is not a multiple of 8");
  Program.require(!Program.Text.Bytes.empty(), Stage::Load, "there is no code");
  linker::Verifier Rules(Program.Arch);
  ArrayRef<Slot> Code = Program.getCode();
  for (size_t Index = 0; Index < Code.size(); ++Index) {
    std::string Fault = Rules.check(Code, Index);
    Program.require(Fault.empty(), Stage::Load,
                    "invalid instruction at {0:x} (slot {1}): {2}",
                    Program.getAddress(Index), Index, Fault);
    linker::Form Kind = Rules.getForm(Code[Index]);
    if (Kind == linker::Form::DirectCall && Program.Arch.StaticSyscalls)
      checkStaticCall(Program, Index);
    Index += Kind == linker::Form::Wide;
  }
}

Expected<Image> inspect::readImage(StringRef Bytes) {
  Expected<linker::Version> Arch = checkIdentity(Bytes);
  if (!Arch)
    return Arch.takeError();
  Image Read(cantFail(ELFFile::create(Bytes)));
  Read.Arch = *Arch;
  if (auto Sections = expectedToOptional(Read.File.sections()))
    Read.Sections = *Sections;
  if (Read.isObject()) {
    if (Error Failure = readObject(Read))
      return Failure;
    return Read;
  }

  // What is not stripped yet may be larger than what will be deployed.
  if (!Read.require(Bytes.size() <= linker::MaxFileSize, Stage::Deploy,
                    "the file has {0} bytes, and an account of 10 MiB has room "
                    "for {1}",
                    Bytes.size(), linker::MaxFileSize) &&
      (!Read.findSection(".symtab") || Bytes.size() > 32 * linker::MaxFileSize))
    return refuse("{0}", Read.Problems.back().second);
  if (Error Failure = Arch->StrictELF ? readSegments(Read) : readSections(Read))
    return Failure;
  checkCode(Read);
  addSymbols(Read, Read.File, Arch->StrictELF ? 0 : linker::ProgramRegion);
  return Read;
}

Expected<std::string> sbf::convertMachine(StringRef File, unsigned Machine) {
  Expected<Image> Read = readImage(File);
  if (!Read)
    return Read.takeError();
  if (Machine != EM_BPF && Machine != linker::EM_SBF)
    return refuse("the machine number must be 247 or 263");
  if (Machine != EM_BPF && Read->Arch.StrictELF && !Read->isObject())
    return refuse("this is an SBPF {0} program, which the loader takes only as "
                  "EM_BPF (247)",
                  Read->Arch.Name);
  std::string Converted = File.str();
  auto &Header = *reinterpret_cast<ELFFile::Elf_Ehdr *>(Converted.data());
  // In an object, the number also says whose meaning the instructions have.
  bool WasForLinux = linker::isForLinux(Header);
  Header.e_machine = Machine;
  if (!Read->isObject() || WasForLinux == linker::isForLinux(Header))
    return Converted;
  if (WasForLinux)
    return refuse(
        "this object is for Linux's eBPF, and as EM_SBF it would "
        "escape the linker's check that it means the same on this VM");
  Header.e_ident[EI_ABIVERSION] = linker::ObjectABIVersion;
  return Converted;
}

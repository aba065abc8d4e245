//===- ReadObject.cpp - Turn an ELF object into chunks and symbols --------===//
//
// Nothing in the file is trusted. Later phases rely on each relocation lying
// inside its chunk and each symbol inside, or at the end of, its own.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"
#include "Support/SecurityText.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace llvm::support::endian;
using namespace sbf;
using namespace sbf::linker;

namespace {

using ELFFile = object::ELF64LEFile;
using SectionHeader = ELFFile::Elf_Shdr;
using SymbolEntry = ELFFile::Elf_Sym;
using RelocationEntry = ELFFile::Elf_Rel;

/// The chunks of one section, each with the offset at which it starts.
using Pieces = SmallVector<std::pair<uint64_t, Chunk *>, 1>;

class ObjectReader {
public:
  ObjectReader(Program &P, const ELFFile &File, StringRef FileName)
      : P(P), File(File), FileName(FileName) {}

  Error read();

private:
  Error checkHeader();
  Error readSection(const SectionHeader &Header, Pieces &Result);
  Error readSymbols(const SectionHeader &Table);
  Error readDefinition(const SymbolEntry &Entry, uint32_t SectionIndex,
                       Symbol &Result);
  Error readRelocations(const SectionHeader &Table);
  Error readRelocation(const RelocationEntry &Entry, Chunk &Holder);
  Error readFrameSize(const RelocationEntry &Entry, StringRef Contents);
  Error findPiece(uint32_t SectionIndex, uint64_t Offset, Symbol &Result);

  Program &P;
  const ELFFile &File;
  StringRef FileName;
  ArrayRef<SectionHeader> Headers;
  StringRef SectionNames;
  ArrayRef<SymbolEntry> SymbolEntries;

  /// By section index. Sections that are not loaded have no pieces.
  std::vector<Pieces> Sections;
  DenseSet<uint32_t> RelocatedSections;
  /// By symbol index.
  std::vector<Symbol *> Symbols;
  std::vector<uint32_t> SymbolSections;
  DenseSet<Chunk *> NamedChunks, ChunksWithFrames;
};

} // namespace

/// Keeps every sum of sizes and paddings far from overflowing.
constexpr uint64_t MaxChunkSize = 1ULL << 40;

static bool isValidExtent(uint64_t Size, uint64_t Alignment) {
  return (Alignment == 0 || isPowerOf2_64(Alignment)) &&
         std::max(Size, Alignment) <= MaxChunkSize;
}

static Chunk::Use classify(const SectionHeader &Header, StringRef Name) {
  if (!(Header.sh_flags & SHF_ALLOC))
    return Chunk::Debug;
  if (Header.sh_flags & SHF_TLS)
    return Chunk::ThreadLocal;
  if (Header.sh_flags & SHF_EXECINSTR)
    return Chunk::Code;
  // .data.rel.ro is writable only for the sake of a dynamic linker.
  bool Relocated = Name == ".data.rel.ro" || Name.starts_with(".data.rel.ro.");
  return Header.sh_flags & SHF_WRITE && !Relocated ? Chunk::Mutable
                                                   : Chunk::Constant;
}

static bool holdsConstructors(StringRef Name) {
  StringRef Stem = Name.take_front(Name.find('.', 1));
  return is_contained<StringRef>(
      {".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"},
      Stem);
}

/// The size of the entry of a mergeable section with which `Rest` begins.
static uint64_t getEntrySize(const SectionHeader &Header, StringRef Rest) {
  uint64_t Unit = Header.sh_entsize;
  if (!(Header.sh_flags & SHF_STRINGS))
    return Unit;
  uint64_t End = Unit;
  while (End < Rest.size() && Rest.substr(End - Unit, Unit).ltrim('\0') != "")
    End += Unit;
  return End;
}

Error ObjectReader::checkHeader() {
  const auto &Header = File.getHeader();
  if (!Header.checkMagic() || Header.getFileClass() != ELFCLASS64 ||
      Header.getDataEncoding() != ELFDATA2LSB)
    return createStringError("it is not a little-endian ELF64 file");
  if (Header.e_machine != EM_BPF && Header.e_machine != EM_SBF)
    return fail("{0} was compiled for another machine than SBF", FileName);
  if (Header.e_type != ET_REL)
    return fail("{0} is already linked; pass the objects instead", FileName);
  if (Header.e_flags != P.Arch.Number &&
      (!isForLinux(Header) || P.Arch.DynamicFrames))
    return fail("{0} was compiled for v{1}, but the program is for {2}",
                FileName, uint32_t(Header.e_flags), P.Arch.Name);
  return Error::success();
}

Error ObjectReader::readSection(const SectionHeader &Header, Pieces &Result) {
  Chunk Whole;
  if (Error Failure =
          File.getSectionName(Header, SectionNames).moveInto(Whole.Name))
    return Failure;
  bool IsDebug = Whole.Name.starts_with(".debug_") &&
                 Header.sh_type == SHT_PROGBITS &&
                 !(Header.sh_flags & SHF_COMPRESSED);
  if (!(Header.sh_flags & SHF_ALLOC) && !(IsDebug && P.ReadsDebugSections))
    return Error::success();
  if (holdsConstructors(Whole.Name) && Header.sh_size != 0)
    return fail("{0} has a static constructor or destructor, which nothing "
                "would run; call it from 'entrypoint' instead",
                FileName);
  if (!isValidExtent(Header.sh_size, Header.sh_addralign))
    return createStringError("bad size or alignment of " + Whole.Name);
  if (Header.sh_type != SHT_NOBITS) {
    ArrayRef<uint8_t> Bytes;
    if (Error Failure = File.getSectionContents(Header).moveInto(Bytes))
      return Failure;
    Whole.Contents = toStringRef(Bytes);
  }
  Whole.Kind = classify(Header, Whole.Name);
  Whole.File = FileName;
  Whole.ForLinux = isForLinux(File.getHeader());
  Whole.Pinned = Whole.Name == PinnedSection && Whole.Kind == Chunk::Constant;
  Whole.Retained = (Whole.Pinned || Header.sh_flags & SHF_GNU_RETAIN ||
                    holdsSecurityText(Whole.Contents)) &&
                   Whole.Kind != Chunk::Debug;
  Whole.Size = Header.sh_size;
  Whole.Alignment = MaybeAlign(Header.sh_addralign).valueOrOne();
  if (Whole.Kind == Chunk::Code &&
      (Whole.Size % SlotSize || Whole.Size != Whole.Contents.size()))
    return createStringError(Whole.Name + " does not hold whole instructions");

  bool Splits = Whole.Kind == Chunk::Constant && Header.sh_flags & SHF_MERGE &&
                !Whole.Contents.empty() && Header.sh_entsize != 0 &&
                Whole.Size % Header.sh_entsize == 0 &&
                !RelocatedSections.contains(&Header - Headers.data());
  if (!Splits) {
    Result.push_back({0, &P.Chunks.emplace_back(Whole)});
    return Error::success();
  }
  for (uint64_t Offset = 0; Offset < Whole.Size;) {
    Chunk &Piece = P.Chunks.emplace_back(Whole);
    Piece.Kind = Chunk::Mergeable;
    Piece.Size = getEntrySize(Header, Whole.Contents.substr(Offset));
    Piece.Contents = Whole.Contents.substr(Offset, Piece.Size);
    Result.push_back({Offset, &Piece});
    Offset += Piece.Size;
  }
  return Error::success();
}

/// Points `Result` at an offset in a loaded section.
Error ObjectReader::findPiece(uint32_t SectionIndex, uint64_t Offset,
                              Symbol &Result) {
  if (Offset > Headers[SectionIndex].sh_size)
    return createStringError("'" + Result.Name + "' is outside its section");
  auto [Start, Piece] =
      *std::prev(partition_point(Sections[SectionIndex], [&](const auto &Item) {
        return Item.first <= Offset;
      }));
  Result.Home = Piece;
  Result.Value = Offset - Start;
  return Error::success();
}

/// Leaves `Result` undefined if the entry is, or if its section is not loaded.
Error ObjectReader::readDefinition(const SymbolEntry &Entry,
                                   uint32_t SectionIndex, Symbol &Result) {
  Result.File = FileName;
  Result.Size = Entry.st_size;
  Result.IsNamed = Entry.getType() <= STT_FUNC && !Result.Name.empty() &&
                   !Result.Name.starts_with(".L");
  Result.IsFunction = Entry.getType() == STT_FUNC;
  if (Entry.st_shndx == SHN_COMMON) {
    if (!isValidExtent(Entry.st_size, Entry.st_value))
      return createStringError("bad size or alignment of " + Result.Name);
    Chunk &Zeros = P.Chunks.emplace_back();
    Zeros.Kind = Chunk::Mutable;
    Zeros.File = FileName;
    Zeros.Name = Result.Name;
    Zeros.Size = Entry.st_size;
    Zeros.Alignment = MaybeAlign(Entry.st_value).valueOrOne();
    Result.Home = &Zeros;
    Result.Definition = Symbol::Common;
    return Error::success();
  }

  if (Entry.isAbsolute()) {
    Result.Value = Entry.st_value;
  } else if (SectionIndex >= Sections.size()) {
    return createStringError("'" + Result.Name + "' is in no section");
  } else if (Sections[SectionIndex].empty()) {
    return Error::success();
  } else if (Error Failure = findPiece(SectionIndex, Entry.st_value, Result)) {
    return Failure;
  } else if (Entry.getType() == STT_SECTION || Result.Name.empty()) {
    Result.Name = Result.Home->Name;
  } else if (Result.Value == 0 && Result.Home->Kind != Chunk::Debug &&
             NamedChunks.insert(Result.Home).second) {
    Result.Home->Name = Result.Name;
  }
  Result.Definition =
      Entry.getBinding() == STB_WEAK ? Symbol::Weak : Symbol::Strong;
  return Error::success();
}

/// Makes `New` the definition of a global symbol, unless `Old` is stronger.
static Error resolve(Symbol &Old, const Symbol &New) {
  if (Old.Definition == Symbol::Strong && New.Definition == Symbol::Strong)
    return failAt(New.Name, "'{0}' is defined in both {1} and {2}", New.Name,
                  Old.File, New.File);
  if (Old.Definition == Symbol::Common && New.Definition == Symbol::Common) {
    Old.Home->Size = std::max(Old.Home->Size, New.Home->Size);
    Old.Home->Alignment = std::max(Old.Home->Alignment, New.Home->Alignment);
  }
  if (New.Definition > Old.Definition)
    Old = New;
  return Error::success();
}

Error ObjectReader::readSymbols(const SectionHeader &Table) {
  if (!Symbols.empty())
    return createStringError("it has two symbol tables");
  StringRef Names;
  if (Error Failure = File.symbols(&Table).moveInto(SymbolEntries))
    return Failure;
  if (Error Failure = File.getStringTableForSymtab(Table).moveInto(Names))
    return Failure;
  // With a section for each function, indices can outgrow their 16 bits.
  ArrayRef<ELFFile::Elf_Word> LargeIndices;
  for (const SectionHeader &Header : Headers)
    if (Header.sh_type == SHT_SYMTAB_SHNDX)
      if (Error Failure = File.getSHNDXTable(Header).moveInto(LargeIndices))
        return Failure;

  for (const SymbolEntry &Entry : SymbolEntries) {
    Symbol New;
    if (Error Failure = Entry.getName(Names).moveInto(New.Name))
      return Failure;
    if (Error Failure = File.getSectionIndex(Entry, SymbolEntries, LargeIndices)
                            .moveInto(SymbolSections.emplace_back()))
      return Failure;
    if (Error Failure = readDefinition(Entry, SymbolSections.back(), New))
      return Failure;
    if (Entry.getBinding() == STB_LOCAL) {
      Symbols.push_back(&P.Symbols.emplace_back(New));
      continue;
    }
    Symbols.push_back(&P.getGlobal(New.Name));
    if (Error Failure = resolve(*Symbols.back(), New))
      return Failure;
  }
  return Error::success();
}

/// Reads the addend that a REL relocation keeps in the bytes it patches, if
/// those are what the type calls for.
static std::optional<int64_t> readAddend(const Version &Arch, uint32_t Type,
                                         const Chunk &Holder, uint64_t Offset) {
  StringRef Place = Holder.Contents.substr(Offset);
  const auto *Slots = reinterpret_cast<const Slot *>(Place.data());
  bool IsCode = Holder.Kind == Chunk::Code;
  auto StartsSlots = [&](unsigned Count) {
    return IsCode && Offset % SlotSize == 0 && Place.size() >= Count * SlotSize;
  };

  if (Type == R_BPF_64_ABS64 && !IsCode && Place.size() >= 8)
    return read64le(Place.data());
  if (Type == R_BPF_64_ABS32 && Place.size() >= 4 &&
      (!IsCode || Offset % SlotSize == offsetof(Slot, Immediate)))
    return int32_t(read32le(Place.data()));
  if (Type == R_BPF_64_32 && StartsSlots(1) && Slots[0].Opcode == Call)
    return (int64_t(Slots[0].Immediate) + 1) * SlotSize;
  if (Type == R_BPF_64_64 && StartsSlots(2) &&
      loadsWideImmediate(Arch, {Slots, 2}))
    return int32_t(Slots[0].Immediate);
  return std::nullopt;
}

Error ObjectReader::readRelocation(const RelocationEntry &Entry,
                                   Chunk &Holder) {
  uint32_t Type = Entry.getType(false), Index = Entry.getSymbol(false);
  if (Type == R_BPF_NONE)
    return Error::success();
  std::optional<int64_t> Addend =
      readAddend(P.Arch, Type, Holder, Entry.r_offset);
  if (!Addend)
    return createStringError(
        formatv("a relocation of type {0} cannot apply to {1}+{2:x}", Type,
                Holder.Name, uint64_t(Entry.r_offset)));

  const SymbolEntry &Target = SymbolEntries[Index];
  Relocation New{Entry.r_offset, Type, Symbols[Index], *Addend};
  New.Imported = Target.isUndefined();
  New.Optional = New.Imported && Target.getBinding() == STB_WEAK;
  // Against a section, it is the addend that picks the entry.
  uint32_t SectionIndex = SymbolSections[Index];
  if (Target.getType() == STT_SECTION && Sections[SectionIndex].size() > 1) {
    New.Target = &P.Symbols.emplace_back(*New.Target);
    uint64_t Offset = Target.st_value + std::exchange(New.Addend, 0);
    if (Error Failure = findPiece(SectionIndex, Offset, *New.Target))
      return Failure;
  }
  Holder.Relocations.push_back(New);
  return Error::success();
}

/// Reads one record of .stack_sizes: a function's address and a ULEB128.
Error ObjectReader::readFrameSize(const RelocationEntry &Entry,
                                  StringRef Contents) {
  StringRef Record = Contents.substr(Entry.r_offset);
  StringRef Encoded = Record.substr(sizeof(uint64_t));
  const char *Problem = nullptr;
  uint64_t Size = decodeULEB128(Encoded.bytes_begin(), nullptr,
                                Encoded.bytes_end(), &Problem);
  if (Problem || Size > MaxChunkSize)
    return createStringError("bad record in .stack_sizes");

  // Not through `Symbols`, which may hold another object's definition.
  uint32_t Index = Entry.getSymbol(false);
  const Pieces &Section = Sections[SymbolSections[Index]];
  if (Section.empty())
    return Error::success();
  Chunk *Function = Section.front().second;
  bool IsAlone = ChunksWithFrames.insert(Function).second &&
                 SymbolEntries[Index].st_value + read64le(Record.data()) == 0;
  Function->FrameSize = IsAlone ? std::optional(Size) : std::nullopt;
  return Error::success();
}

Error ObjectReader::readRelocations(const SectionHeader &Table) {
  if (Table.sh_info >= Headers.size())
    return createStringError("relocations apply to no section");
  const SectionHeader &Header = Headers[Table.sh_info];
  const Pieces &Section = Sections[Table.sh_info];
  StringRef Name;
  if (Error Failure = File.getSectionName(Header, SectionNames).moveInto(Name))
    return Failure;
  if (Section.empty() && Name != ".stack_sizes")
    return Error::success();
  if (Table.sh_type != SHT_REL)
    return createStringError("the relocations of " + Name + " are not REL");

  ArrayRef<RelocationEntry> Entries;
  if (Error Failure = File.rels(Table).moveInto(Entries))
    return Failure;
  ArrayRef<uint8_t> Contents;
  if (Error Failure = File.getSectionContents(Header).moveInto(Contents))
    return Failure;
  for (const RelocationEntry &Entry : Entries) {
    if (Entry.getSymbol(false) >= Symbols.size())
      return createStringError("a relocation of " + Name + " has no symbol");
    if (Error Failure = Section.empty()
                            ? readFrameSize(Entry, toStringRef(Contents))
                            : readRelocation(Entry, *Section.front().second))
      return Failure;
  }
  return Error::success();
}

Error ObjectReader::read() {
  if (Error Failure = checkHeader())
    return Failure;
  if (Error Failure = File.sections().moveInto(Headers))
    return Failure;
  if (Error Failure =
          File.getSectionStringTable(Headers).moveInto(SectionNames))
    return Failure;

  auto Relocations = make_filter_range(Headers, [](const SectionHeader &Table) {
    return is_contained({SHT_REL, SHT_RELA, SHT_CREL}, Table.sh_type);
  });
  for (const SectionHeader &Table : Relocations)
    if (Table.sh_info < Headers.size())
      RelocatedSections.insert(Table.sh_info);

  Sections.resize(Headers.size());
  for (size_t Index = 1; Index < Headers.size(); ++Index)
    if (Error Failure = readSection(Headers[Index], Sections[Index]))
      return Failure;
  for (const SectionHeader &Header : Headers)
    if (Header.sh_type == SHT_SYMTAB)
      if (Error Failure = readSymbols(Header))
        return Failure;
  for (const SectionHeader &Table : Relocations)
    if (Error Failure = readRelocations(Table))
      return Failure;
  return Error::success();
}

Error linker::readObject(Program &P, MemoryBufferRef Object) {
  StringRef Name = Object.getBufferIdentifier();
  Expected<ELFFile> File = ELFFile::create(Object.getBuffer());
  return handleErrors(
      File ? ObjectReader(P, *File, Name).read() : File.takeError(),
      [](std::unique_ptr<LinkError> Failure) {
        return Error(std::move(Failure));
      },
      [&](const ErrorInfoBase &Damage) {
        return fail("{0} is not a valid object file: {1}", Name,
                    Damage.message());
      });
}

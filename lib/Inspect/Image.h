//===- Image.h - A file as the VM would hold it -----------------*- C++ -*-===//

#ifndef SBF_LIB_INSPECT_IMAGE_H
#define SBF_LIB_INSPECT_IMAGE_H

#include "Linker/Machine.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <optional>

namespace sbf::inspect {

using ELFFile = llvm::object::ELF64LEFile;
using SectionHeader = ELFFile::Elf_Shdr;
using linker::Slot;
using linker::SlotSize;

struct Region {
  uint64_t Address = 0;
  std::string Bytes;
  uint64_t Alignment = SlotSize;

  uint64_t getEnd() const { return Address + Bytes.size(); }
  bool contains(uint64_t Place) const { return Place - Address < Bytes.size(); }
};

/// What an instruction or a word of data stands for.
struct Reference {
  /// An address, or an offset from `External`.
  uint64_t Target = 0;
  /// A syscall, or a symbol that another object defines.
  llvm::StringRef External;
  /// How many bytes of data hold it.
  uint8_t Size = 8;
};

struct NamedPlace {
  llvm::StringRef Name;
  bool IsFunction = false, IsGlobal = false;
};

/// A row of a table of relocations.
struct RelocationRow {
  llvm::StringRef Section;
  uint64_t Offset;
  uint32_t Type;
  llvm::StringRef Symbol;
};

/// When the chain would meet a problem.
enum class Stage : uint8_t { Load, Deploy, Run };

struct Image {
  explicit Image(const ELFFile &File) : File(File) {}

  ELFFile File;
  linker::Version Arch;
  /// Empty if they are unreadable.
  llvm::ArrayRef<ELFFile::Elf_Phdr> Segments;
  llvm::ArrayRef<SectionHeader> Sections;
  std::vector<RelocationRow> Relocations;

  /// Relocated, except that calls hold distances and not the loader's keys. An
  /// object's addresses are made up, and only an object has variables.
  Region Text, Constants, Variables;
  /// Whether this object's code relies on the addresses of its constants.
  bool HasPinnedConstants = false;
  std::optional<uint64_t> Entry;
  /// By the address of the instruction or the word.
  std::map<uint64_t, Reference> References;
  std::multimap<uint64_t, NamedPlace> Symbols;

  std::vector<std::pair<Stage, std::string>> Problems;
  /// By stage, those that are not listed included.
  unsigned ProblemCounts[3] = {};

  const ELFFile::Elf_Ehdr &getHeader() const { return File.getHeader(); }
  llvm::StringRef getBytes() const {
    return {reinterpret_cast<const char *>(File.base()), File.getBufSize()};
  }
  bool isObject() const {
    return getHeader().e_type == llvm::ELF::ET_REL && !getHeader().e_phnum;
  }
  llvm::ArrayRef<Slot> getCode() const {
    return {reinterpret_cast<const Slot *>(Text.Bytes.data()),
            Text.Bytes.size() / SlotSize};
  }
  uint64_t getAddress(size_t Index) const {
    return Text.Address + Index * SlotSize;
  }

  /// Unset unless the table is one of strings and ends this one within `Limit`.
  std::optional<llvm::StringRef> getString(const SectionHeader *Table,
                                           uint64_t Offset,
                                           size_t Limit = 4096) const;
  const SectionHeader *getSectionNames() const;
  llvm::StringRef getName(const SectionHeader &Section) const;
  const SectionHeader *findSection(llvm::StringRef Name) const;

  /// Unset unless these bytes are in the file, aligned, and whole entries.
  template <typename T>
  std::optional<llvm::ArrayRef<T>> getTable(uint64_t Offset,
                                            uint64_t Size) const {
    if (!holds(Offset, Size) || Offset % SlotSize || Size % sizeof(T))
      return std::nullopt;
    return {
        {reinterpret_cast<const T *>(File.base() + Offset), Size / sizeof(T)}};
  }
  bool holds(uint64_t Offset, uint64_t Size) const {
    return Offset <= File.getBufSize() && Size <= File.getBufSize() - Offset;
  }

  /// Records a problem unless `Holds`, which it returns.
  template <typename... Arguments>
  bool require(bool Holds, Stage When, const char *Format,
               const Arguments &...Values) {
    constexpr unsigned MaxListed = 20;
    if (!Holds && ProblemCounts[unsigned(When)]++ < MaxListed)
      Problems.emplace_back(When, llvm::formatv(Format, Values...));
    return Holds;
  }
};

template <typename... Arguments>
llvm::Error refuse(const char *Format, const Arguments &...Values) {
  return llvm::createStringError(llvm::formatv(Format, Values...).str());
}

/// Fails only if there is no code to show. Whatever else the loader would
/// object to is among the image's problems.
llvm::Expected<Image> readImage(llvm::StringRef Bytes);

// The forms of file.
llvm::Error readSegments(Image &Program);
llvm::Error readSections(Image &Program);
llvm::Error readObject(Image &Object);

/// Does to `Memory`, a copy of the file, what the loader of sections does.
void applyRelocations(Image &Program, const SectionHeader &Text,
                      std::string &Memory);

/// Adds the symbols of `From`, which are `Bias` below their addresses.
void addSymbols(Image &Program, const ELFFile &From, uint64_t Bias);

} // namespace sbf::inspect

#endif // SBF_LIB_INSPECT_IMAGE_H

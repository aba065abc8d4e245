//===- SectionTable.h - Section headers and their names ---------*- C++ -*-===//

#ifndef SBF_LIB_LINKER_SECTIONTABLE_H
#define SBF_LIB_LINKER_SECTIONTABLE_H

#include "llvm/Object/ELFTypes.h"

#include <string>
#include <vector>

namespace sbf::linker {

using Types = llvm::object::ELF64LE;

/// The section headers of a file that is being written. The names of its
/// sections and of its symbols share one table.
struct SectionTable {
  uint32_t addName(llvm::StringRef Name) {
    uint32_t Offset = Names.size();
    Names.append(Name).push_back('\0');
    return Offset;
  }

  Types::Shdr &addHeader(llvm::StringRef Name, unsigned Type, uint64_t Offset,
                         uint64_t Size) {
    Types::Shdr &Entry = Sections.emplace_back();
    Entry.sh_name = addName(Name);
    Entry.sh_type = Type;
    Entry.sh_offset = Offset;
    Entry.sh_size = Size;
    return Entry;
  }

  std::vector<Types::Shdr> Sections{1};
  std::string Names{'\0'};
};

} // namespace sbf::linker

#endif // SBF_LIB_LINKER_SECTIONTABLE_H

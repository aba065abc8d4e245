//===- Syscalls.cpp - The table generated from Syscalls.td ----------------===//

#include "Platform/Syscalls.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace sbf;

ArrayRef<Syscall> sbf::getSyscalls() {
  using Usage = Syscall::Usage;
  using Outcome = Syscall::Outcome;
  static constexpr Syscall Table[] = {
#include "Platform/Syscalls.inc"
  };
  return Table;
}

const Syscall *sbf::lookupSyscall(StringRef Name) {
  ArrayRef<Syscall> Table = getSyscalls();
  const Syscall *Found = partition_point(
      Table, [&](const Syscall &Entry) { return Entry.Name < Name; });
  return Found != Table.end() && Found->Name == Name ? Found : nullptr;
}

const Syscall *sbf::lookupSyscall(uint32_t Hash) {
  static const auto Hashes =
      map_to_vector(getSyscalls(), [](const Syscall &Known) {
        return hashSymbolName(Known.Name);
      });
  const uint32_t *Found = find(Hashes, Hash);
  return Found == Hashes.end() ? nullptr
                               : &getSyscalls()[Found - Hashes.begin()];
}

uint32_t sbf::hashSymbolName(StringRef Name) {
  uint32_t Hash = 0;
  for (size_t Offset = 0; Offset < Name.size(); Offset += 4) {
    StringRef Bytes = Name.substr(Offset, 4);
    uint32_t Word = 0;
    for (char Byte : reverse(Bytes))
      Word = Word << 8 | static_cast<uint8_t>(Byte);
    Hash ^= rotl(Word * 0xcc9e2d51U, 15) * 0x1b873593U;
    if (Bytes.size() == 4)
      Hash = rotl(Hash, 13) * 5 + 0xe6546b64U;
  }
  Hash ^= Name.size();
  Hash = (Hash ^ Hash >> 16) * 0x85ebca6bU;
  Hash = (Hash ^ Hash >> 13) * 0xc2b2ae35U;
  return Hash ^ Hash >> 16;
}

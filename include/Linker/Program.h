//===- Program.h - A link in progress, and its phases -----------*- C++ -*-===//

#ifndef SBF_LINKER_PROGRAM_H
#define SBF_LINKER_PROGRAM_H

#include "Linker/Linker.h"
#include "Linker/Machine.h"
#include "Platform/Syscalls.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/StringSaver.h"

#include <deque>
#include <optional>
#include <vector>

namespace sbf::linker {

struct Chunk;

struct Symbol {
  /// A definition gives way to one that comes later in this list.
  enum Strength : uint8_t { Undefined, Weak, Common, Strong };

  llvm::StringRef Name;
  Strength Definition = Undefined;
  /// The object that defines it.
  llvm::StringRef File;
  /// Null if `Value` is the address itself.
  Chunk *Home = nullptr;
  uint64_t Value = 0;
  /// As the object gives them.
  uint64_t Size = 0;
  bool IsFunction = false;
  /// Whether the name is its own, and not that of its section or its file.
  bool IsNamed = false;

  uint64_t getAddress() const;
};

struct Relocation {
  uint64_t Offset;
  uint32_t Type;
  Symbol *Target;
  /// In bytes, calls included.
  int64_t Addend = 0;
  /// Whether the object that holds it left `Target` undefined.
  bool Imported = false;
  /// Whether `Target` may stay undefined, and is then null.
  bool Optional = false;
  /// Set if this calls a syscall.
  const Syscall *Callee = nullptr;
};

/// What is kept or stripped as one: a section, or an entry of a mergeable one.
struct Chunk {
  enum Use : uint8_t { Code, Constant, Mergeable, Mutable, ThreadLocal, Debug };

  Use Kind = Constant;
  llvm::StringRef File;
  /// That of the first symbol at its start, or else of its section.
  llvm::StringRef Name;
  /// Empty if it is all zeros.
  llvm::StringRef Contents;
  uint64_t Size = 0;
  llvm::Align Alignment;
  std::vector<Relocation> Relocations;
  /// In bytes. Known if it is a single function whose object says so.
  std::optional<uint64_t> FrameSize;
  /// Whether it comes from LLVM's BPF back end, and so is meant for Linux.
  bool ForLinux = false;
  /// Whether it is kept though nothing refers to it.
  bool Retained = false;
  /// Whether it is the `PinnedSection`.
  bool Pinned = false;
  bool Live = false;
  uint64_t Address = 0;

  /// Names a place for a message.
  std::string describe(uint64_t Offset) const {
    return llvm::formatv("{0}+{1:x} in {2}", Name, Offset, File);
  }
};

inline uint64_t Symbol::getAddress() const {
  return (Home ? Home->Address : 0) + Value;
}

/// A part of the file that the loader maps.
struct Segment {
  uint64_t Address = 0;
  uint64_t FileOffset = 0;
  uint64_t Size = 0;
};

/// A call that the loader binds, where syscalls are not static.
struct SyscallSite {
  uint64_t FileOffset;
  const Syscall *Callee;
};

struct Program {
  Version Arch;
  bool ReadsDebugSections = false;

  /// Deques, because chunks and symbols point at each other.
  std::deque<Chunk> Chunks;
  std::deque<Symbol> Symbols;
  llvm::StringMap<Symbol *> GlobalSymbols;
  llvm::BumpPtrAllocator Allocator;
  llvm::StringSaver Saver{Allocator};

  /// The function `entrypoint`.
  Symbol *Entry = nullptr;
  /// The live chunks: code, constants and mutable globals.
  std::vector<Chunk *> Functions, Constants, Globals;

  /// What the globals take from the stack: whole frames, or bytes where frames
  /// are dynamic.
  uint64_t ReservedFrames = 0, ReservedBytes = 0;
  /// Runs before `Entry` if there is anything to do then.
  Chunk *Startup = nullptr;

  Segment Text, ReadOnlyData;
  std::vector<SyscallSite> SyscallSites;
  std::string Image;

  /// Returns the global symbol of this name, which starts undefined.
  Symbol &getGlobal(llvm::StringRef Name);
  /// Returns a new nameless symbol for a place in a chunk.
  Symbol &addLabel(Chunk &Home, uint64_t Offset);
  /// Returns where code or a constant lies in `Image`.
  uint64_t getFileOffset(const Chunk &Part) const;
};

template <typename... Arguments>
llvm::Error failAt(llvm::StringRef SymbolName, const char *Format,
                   Arguments &&...Values) {
  return llvm::make_error<LinkError>(
      llvm::formatv(Format, std::forward<Arguments>(Values)...).str(),
      SymbolName.str());
}

template <typename... Arguments>
llvm::Error fail(const char *Format, Arguments &&...Values) {
  return failAt("", Format, std::forward<Arguments>(Values)...);
}

template <typename T>
llvm::StringRef asBytes(const std::vector<T> &Table) {
  return {reinterpret_cast<const char *>(Table.data()),
          Table.size() * sizeof(T)};
}

constexpr llvm::StringLiteral EntrySymbol = "entrypoint";
/// The linker defines these: the heap's first byte, and the first that no
/// global takes. An allocator that uses them can share the heap with globals.
constexpr llvm::StringLiteral HeapStartSymbol = "__heap_start";
constexpr llvm::StringLiteral HeapFloorSymbol = "__heap_floor";

/// Absolute symbols by which a program may fix where its code and its constants
/// start. A disassembly does, since it cannot tell every address from a number.
constexpr llvm::StringLiteral TextStartSymbol = "__text_start",
                              ConstantsStartSymbol = "__rodata_start";

/// Fails if a file of this size does not fit in a program's account.
llvm::Error checkFileSize(uint64_t Size);

/// The size of what comes before the first segment.
uint64_t getHeadersSize(const Program &P);

// The phases, in order. Linker.cpp says what each is for.
llvm::Error readObject(Program &P, llvm::MemoryBufferRef Object);
llvm::Error markLive(Program &P);
llvm::Error placeGlobals(Program &P);
llvm::Error addStartup(Program &P);
llvm::Error checkStack(Program &P);
llvm::Error layOut(Program &P);
llvm::Error relocate(Program &P);
llvm::Error verifyCode(Program &P);
llvm::Error writeELF(Program &P);
std::string writeDebugFile(Program &P);

} // namespace sbf::linker

#endif // SBF_LINKER_PROGRAM_H

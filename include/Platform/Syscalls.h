//===- Syscalls.h - The table generated from Syscalls.td --------*- C++ -*-===//

#ifndef SBF_PLATFORM_SYSCALLS_H
#define SBF_PLATFORM_SYSCALLS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace sbf {

struct Syscall {
  /// How an argument is used; Syscalls.td explains each. All but `Word` are
  /// addresses.
  enum class Usage : uint8_t { Word, In, Out, InOut, Deep, DeepInOut };
  /// What is left in r0: always 0 (no result), a result, or no return at all.
  enum class Outcome : uint8_t { Zero, Answer, Stops };

  llvm::StringLiteral Name;
  unsigned NumArguments;
  Usage Usages[5];
  Outcome Result;
  /// Whether mainnet has it.
  bool Live;

  llvm::ArrayRef<Usage> getArguments() const { return {Usages, NumArguments}; }
};

/// Every syscall, in order of name.
llvm::ArrayRef<Syscall> getSyscalls();

/// The syscall of this name, or null.
const Syscall *lookupSyscall(llvm::StringRef Name);

/// The syscall whose name has this hash, or null.
const Syscall *lookupSyscall(uint32_t Hash);

/// The MurmurHash3 by which the VM knows a syscall or a function.
uint32_t hashSymbolName(llvm::StringRef Name);

} // namespace sbf

#endif // SBF_PLATFORM_SYSCALLS_H

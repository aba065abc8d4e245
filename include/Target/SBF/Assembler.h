//===- Assembler.h - Assemble a file into an object -------------*- C++ -*-===//

#ifndef SBF_TARGET_SBF_ASSEMBLER_H
#define SBF_TARGET_SBF_ASSEMBLER_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SourceMgr.h"

#include <optional>
#include <string>
#include <vector>

namespace sbf {

struct AssemblerOptions {
  std::string Arch = "v3";
  /// Searched by `.include`, after the folder of the source.
  std::vector<std::string> IncludeDirs;
  /// Whether to describe each instruction's line in DWARF.
  bool Debug = false;
  /// Whether the file is the whole program. Lacking an `entrypoint`, it then
  /// starts at its only global label in code.
  bool Standalone = false;
  /// For tests: in place of an object, the text with each instruction's bytes.
  bool ShowsEncodings = false;
};

struct Assembly {
  /// Lines and columns count from 1. What a macro makes is placed at its use.
  struct Position {
    std::string File;
    unsigned Line = 1, Column = 1;
  };
  struct Message {
    Position Where;
    llvm::SourceMgr::DiagKind Kind;
    std::string Text;
  };

  /// Unset if one of the messages is an error.
  std::optional<std::string> Object;
  std::vector<Message> Messages;
  /// Where each symbol is first used or defined.
  llvm::StringMap<Position> Symbols;
};

Assembly assemble(llvm::MemoryBufferRef Source,
                  const AssemblerOptions &Options);

/// Whether a symbol of this name has to be quoted for that reason.
bool looksLikeRegister(llvm::StringRef Name);

/// The version that the source names with `.arch`, or an empty string.
llvm::StringRef findArchDirective(llvm::StringRef Source);

} // namespace sbf

#endif // SBF_TARGET_SBF_ASSEMBLER_H

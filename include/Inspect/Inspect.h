//===- Inspect.h - Read programs and objects --------------------*- C++ -*-===//
//
// Nothing in a file is trusted. An error here is one sentence about the file.
// `Debug` is the contents of a program's side file, or empty.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_INSPECT_INSPECT_H
#define SBF_INSPECT_INSPECT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <string>
#include <vector>

namespace sbf {

/// Assembly that builds into a program with the same behaviour and cost.
llvm::Expected<std::string> disassemble(llvm::StringRef File,
                                        llvm::StringRef Debug = {});

/// The `main` of `sbf-disasm`.
int runDisassembler(int Argc, char **Argv);

/// The report of `sbf inspect --json`.
llvm::Expected<llvm::json::Value> describeFile(llvm::StringRef File,
                                               llvm::StringRef Debug = {});

/// The same file with the machine number 247 or 263.
llvm::Expected<std::string> convertMachine(llvm::StringRef File,
                                           unsigned Machine);

/// What the instruction after a probe does.
enum class ProbeKind : uint8_t {
  Other,
  Calls,
  /// Takes another frame for the same function.
  Grows,
  Returns,
  CallsSyscall
};

struct ProbedProgram {
  std::string File;
  /// The compute units of a probe, and those that come after its second log.
  unsigned Cost, CostAfterLog;
  /// Of the original: where it starts, and each instruction's address with the
  /// syscall that it calls, if any.
  uint64_t Entry;
  std::vector<std::pair<uint64_t, std::string>> Instructions;
};

/// A copy of a program that logs its way. Before each jump, call and return,
/// and if asked before each access or division that can fault, it logs three
/// integers: `Marker`, the low half of the instruction's original address, and
/// a ProbeKind. Then it logs the compute units left.
llvm::Expected<ProbedProgram> addProbes(llvm::StringRef File,
                                        llvm::StringRef Debug, uint32_t Marker,
                                        bool AtFaults);

struct SourceFrame {
  std::string Function, File;
  unsigned Line, Column;
};

/// For each address in code, its source position and then those of the calls
/// that were inlined on the way to it.
llvm::Expected<std::vector<std::vector<SourceFrame>>>
findSources(llvm::StringRef File, llvm::StringRef Debug,
            llvm::ArrayRef<uint64_t> Addresses);

} // namespace sbf

#endif // SBF_INSPECT_INSPECT_H

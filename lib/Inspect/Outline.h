//===- Outline.h - The functions, labels and references in code -*- C++ -*-===//

#ifndef SBF_LIB_INSPECT_OUTLINE_H
#define SBF_LIB_INSPECT_OUTLINE_H

#include "Image.h"
#include "Linker/Verifier.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringSet.h"

#include <set>

namespace sbf::inspect {

struct Label {
  /// Unique, and safe to write unquoted.
  std::string Name;
  bool IsFunction = false, IsGlobal = false, IsAddressTaken = false;
  /// Further global names of the place.
  std::vector<std::string> Aliases;
};

struct Function {
  uint64_t Address, Size = 0;
  /// The lowest byte of its frame that it addresses, or reserves.
  uint64_t StackBytes = 0;
  std::set<uint64_t> Callees;
  std::set<llvm::StringRef> Imports;
  bool CallsIndirectly = false;
};

/// What a stripped file leaves to be worked out.
class Outline {
public:
  explicit Outline(const Image &Program);

  /// Whether an instruction starts at the address.
  bool isInstruction(uint64_t Address) const;
  /// Whether the call there only takes another frame for its function.
  bool takesFrame(size_t Index) const;

  const Image &Program;
  linker::Verifier Rules;
  std::map<uint64_t, Label> Labels;
  /// The image's, with the jumps, calls and addresses that were found. Each is
  /// external or has a label.
  std::map<uint64_t, Reference> References;
  std::vector<Function> Functions;

private:
  bool canLabel(uint64_t Address) const;
  bool looksLikeAddress(uint64_t Value) const;
  Label *refer(uint64_t Place, Reference To);
  void findBranches();
  void findAddresses();
  void findSyscallArguments();
  void nameLabels();
  std::string claim(llvm::StringRef Wanted);
  void measure(Function &Body) const;

  llvm::ArrayRef<Slot> Code;
  llvm::BitVector Starts;
  bool HasIndirectCalls = false;
  /// Each name in use, and how often it has been wanted again.
  llvm::StringMap<unsigned> Taken;
};

} // namespace sbf::inspect

#endif // SBF_LIB_INSPECT_OUTLINE_H

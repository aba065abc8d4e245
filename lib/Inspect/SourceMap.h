//===- SourceMap.h - From addresses to source positions ---------*- C++ -*-===//

#ifndef SBF_LIB_INSPECT_SOURCEMAP_H
#define SBF_LIB_INSPECT_SOURCEMAP_H

#include "Image.h"
#include "Inspect/Inspect.h"

namespace llvm {
class DWARFContext;
} // namespace llvm

namespace sbf::inspect {

class SourceMap {
public:
  SourceMap();
  ~SourceMap();

  /// Reads a program, which gains the symbols of its side file. If that is
  /// empty, uses whatever DWARF the program itself holds.
  llvm::Expected<Image> open(llvm::StringRef File, llvm::StringRef Debug);

  bool isEmpty() const { return !Context; }

  /// Innermost first. A frame whose line is unknown has line 0.
  std::vector<SourceFrame> find(uint64_t Address) const;

private:
  llvm::Error readDWARF(Image &Program, llvm::StringRef Debug);

  std::unique_ptr<llvm::object::ObjectFile> Object;
  std::unique_ptr<llvm::DWARFContext> Context;
  /// How far the DWARF's addresses are below the VM's.
  uint64_t Bias = 0;
};

} // namespace sbf::inspect

#endif // SBF_LIB_INSPECT_SOURCEMAP_H

//===- JIT.h - Machine code in this process ---------------------*- C++ -*-===//

#ifndef SBF_NATIVE_JIT_H
#define SBF_NATIVE_JIT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <memory>

namespace llvm::orc {
class JITDylib;
} // namespace llvm::orc

namespace sbf {

/// An object that ORC has linked into this process, for as long as this lives.
/// Any thread may make one.
class LoadedCode {
public:
  using Definition = std::pair<llvm::StringRef, void *>;

  /// What `Object` leaves undefined comes from `Given`, or from the process.
  static llvm::Expected<std::unique_ptr<LoadedCode>>
  load(llvm::MemoryBufferRef Object, llvm::ArrayRef<Definition> Given);
  ~LoadedCode();

  /// Links a further object, before anything is looked up.
  llvm::Error add(llvm::MemoryBufferRef Object);

  llvm::Expected<void *> find(llvm::StringRef Symbol) const;

private:
  explicit LoadedCode(llvm::orc::JITDylib &Library) : Library(Library) {}

  llvm::orc::JITDylib &Library;
};

} // namespace sbf

#endif // SBF_NATIVE_JIT_H

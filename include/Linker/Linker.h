//===- Linker.h - Link objects into a deployable program --------*- C++ -*-===//

#ifndef SBF_LINKER_LINKER_H
#define SBF_LINKER_LINKER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <string>

namespace sbf {

struct LinkOptions {
  /// The SBPF version of the output, which every object must share.
  std::string Arch = "v3";
};

/// Why a link failed.
class LinkError : public llvm::ErrorInfo<LinkError> {
public:
  static char ID;

  explicit LinkError(std::string Message, std::string Symbol = {})
      : Message(std::move(Message)), Symbol(std::move(Symbol)) {}

  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;

  std::string Message;
  /// The symbol at fault, if any, so that the caller can show a line using it.
  std::string Symbol;
};

/// Returns the bytes of the program that starts at the symbol `entrypoint`, or
/// one LinkError. Messages name an object by its buffer's identifier.
/// `DebugFile` receives the symbols and the DWARF, as an ELF file of their own.
llvm::Expected<std::string> link(llvm::ArrayRef<llvm::MemoryBufferRef> Objects,
                                 const LinkOptions &Options,
                                 std::string *DebugFile = nullptr);

} // namespace sbf

#endif // SBF_LINKER_LINKER_H

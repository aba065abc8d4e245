//===- Host.h - Runs the matched side on this machine -----------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_HOST_H
#define SBF_LIB_RULECHECK_HOST_H

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class Type;
namespace orc {
class LLJIT;
class JITDylib;
} // namespace orc
} // namespace llvm

namespace sbf::check {

/// Probes compiled by LLVM's own back end, which uses none of our rules.
class Host {
public:
  /// The host's back end is registered only here, so no build pays for it.
  static llvm::Expected<std::unique_ptr<Host>> create();
  ~Host();

  /// A function that `Probe` calls and the host lacks, or the empty string.
  static llvm::StringRef findMissingCallee(const llvm::Function &Probe);

  /// Takes the place of the last module. The probes are its external functions.
  llvm::Error load(std::unique_ptr<llvm::Module> Probes,
                   std::unique_ptr<llvm::LLVMContext> Context);

  /// Runs a probe on each record of `Size` bytes, and writes its `Status`.
  llvm::Error run(llvm::StringRef Name, llvm::MutableArrayRef<char> Records,
                  unsigned Size, unsigned MemoryOffset);

  /// Whether a `run` has not returned.
  bool hasCrashed() const { return IsCompiling; }

private:
  explicit Host(std::unique_ptr<llvm::orc::LLJIT> JIT);

  std::unique_ptr<llvm::orc::LLJIT> JIT;
  llvm::orc::JITDylib *Loaded = nullptr;
  /// What the back end has reported of the loaded module.
  std::string Problem;
  bool IsCompiling = false;
};

/// The functions through which `addGuards` stops a probe.
inline constexpr llvm::StringLiteral RequireName = "check.require",
                                     AccessName = "check.access",
                                     TrapName = "check.trap";

/// Makes `Code` stop where its behaviour would be undefined, and a probe also
/// where it would give poison or touch memory outside its record.
void addGuards(llvm::Function &Code, bool IsProbe);

/// Rewrites what LLVM's back ends cannot compile, or get wrong.
void fillHostGaps(llvm::Function &Code);

/// In the format of `Float` or of its lanes. Infinity if it is too large.
llvm::APFloat getPowerOfTwo(llvm::Type *Float, unsigned Exponent);

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_HOST_H

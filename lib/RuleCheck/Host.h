//===- Host.h - Runs the matched side on this machine -----------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_HOST_H
#define SBF_LIB_RULECHECK_HOST_H

#include "Native/JIT.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
class Type;
} // namespace llvm

namespace sbf::check {

/// Probes compiled by LLVM's own back end, which uses none of our rules.
class Host {
public:
  static llvm::Expected<std::unique_ptr<Host>> create();
  ~Host();

  /// A function that `Probe` calls and the host lacks, or the empty string.
  static llvm::StringRef findMissingCallee(const llvm::Function &Probe);

  /// Takes the place of the last module. The probes are its external functions.
  void load(std::unique_ptr<llvm::Module> NewProbes,
            std::unique_ptr<llvm::LLVMContext> NewContext);

  /// Runs a probe on each record of `Size` bytes, and writes its `Status`.
  llvm::Error run(llvm::StringRef Name, llvm::MutableArrayRef<char> Records,
                  unsigned Size, unsigned MemoryOffset);

  /// Whether a `run` has not returned.
  bool hasCrashed() const { return IsCompiling; }

private:
  explicit Host(std::unique_ptr<llvm::TargetMachine> Machine);
  llvm::Error compile();

  std::unique_ptr<llvm::TargetMachine> Machine;
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> Probes;
  /// Null until a probe of that module runs.
  std::unique_ptr<LoadedCode> Loaded;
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

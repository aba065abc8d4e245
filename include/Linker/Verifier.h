//===- Verifier.h - The checks of the VM's verifier -------------*- C++ -*-===//

#ifndef SBF_LINKER_VERIFIER_H
#define SBF_LINKER_VERIFIER_H

#include "Linker/Machine.h"

#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace sbf::linker {

/// The opcodes that share their checks.
enum class Form : uint8_t {
  Invalid,
  Plain,
  Load,
  Store,
  Divide,
  DivideByRegister,
  Shift32,
  Shift64,
  ByteSwap,
  Wide,
  Jump,
  DirectCall,
  IndirectCall,
};

/// Each check returns the fault, or an empty string.
class Verifier {
public:
  explicit Verifier(const Version &Arch);

  Form getForm(const Slot &Instruction) const {
    return Forms[Instruction.Opcode];
  }

  /// Checks the instruction that starts at a slot, as the loader does.
  std::string check(llvm::ArrayRef<Slot> Code, size_t Index) const;

  /// Checks where a jump or a call of this distance lands.
  static std::string checkTarget(llvm::ArrayRef<Slot> Code, size_t Index,
                                 int64_t Distance);

  /// Checks that an instruction meant for Linux's eBPF means the same here.
  std::string checkLinuxMeaning(const Slot &Instruction, bool Relocated) const;

private:
  std::string checkOperands(llvm::ArrayRef<Slot> Code, size_t Index) const;
  std::string checkRegisters(const Slot &Instruction) const;

  Version Arch;
  std::array<Form, 256> Forms{};
};

} // namespace sbf::linker

#endif // SBF_LINKER_VERIFIER_H

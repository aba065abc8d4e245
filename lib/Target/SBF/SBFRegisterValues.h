//===- SBFRegisterValues.h - What physical registers are known to hold ----===//
//
// Values come from moves, from the jumps that led here, and from the platform:
// r0 is 0 when the program starts, and after a syscall that has no result.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFREGISTERVALUES_H
#define SBF_LIB_TARGET_SBF_SBFREGISTERVALUES_H

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace llvm {

/// A constant offset from zero, from a global, or from an unknown value that is
/// named after the operand or register that produced it.
struct SBFValue {
  const void *Base = nullptr;
  uint64_t Offset = 0;

  bool operator==(const SBFValue &Other) const {
    return Base == Other.Base && Offset == Other.Offset;
  }
  bool operator!=(const SBFValue &Other) const { return !(*this == Other); }
};

/// The contents of all registers at one point.
class SBFRegisterValues {
public:
  /// The state at the start of each block. `Order` begins with the entry.
  static std::vector<SBFRegisterValues>
  analyze(ArrayRef<MachineBasicBlock *> Order);

  std::optional<SBFValue> get(Register Reg) const { return Values[Reg]; }
  std::optional<SBFValue> evaluate(const MachineOperand &Operand) const;
  /// The result of a move or of the addition of a constant.
  std::optional<SBFValue> evaluate(const MachineInstr &MI) const;
  /// Whether such an instruction may have set the register.
  bool isDerived(Register Reg) const { return Derived >> Reg & 1; }
  void step(const MachineInstr &MI);
  /// Adds what taking the edge proves.
  void follow(const MachineBasicBlock &From, const MachineBasicBlock *To);

private:
  static SBFRegisterValues atEntry(const Function &F);

  /// Returns whether anything was forgotten.
  bool meet(const SBFRegisterValues &Other);

  std::array<std::optional<SBFValue>, SBF::NUM_TARGET_REGS> Values;
  unsigned Derived = 0;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFREGISTERVALUES_H

//===- SBFBitFacts.h - What is known about the bits of virtual registers --===//
//
// Works on selected instructions in SSA form, where every operation is defined
// for all inputs. The facts are therefore about the real contents of registers,
// and hold for poison as for any other value.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFBITFACTS_H
#define SBF_LIB_TARGET_SBF_SBFBITFACTS_H

#include "llvm/ADT/IndexedMap.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Support/KnownBits.h"

namespace llvm {

class SBFSubtarget;

/// An instruction, read without regard to its width and its kind of source.
struct SBFOperation {
  SBFOperation(unsigned Opcode, const SBFSubtarget &STI);

  /// The opcode of the 64-bit form on two registers, where there is one.
  unsigned Kind;
  unsigned Bits = 64;
  /// Whether a 32-bit result is sign-extended, rather than zero-extended.
  bool SignExtends = false;
};

/// An instruction that passes on some bits of `Source`, and fills the others
/// with zeros or with the highest bit that it keeps.
struct SBFExtension {
  static std::optional<SBFExtension> match(const MachineInstr &MI);

  const MachineOperand *Source;
  uint64_t Kept;
  bool IsSigned;
};

/// The bits of each register that are zero, one, or copies of the sign.
class SBFKnownBits {
public:
  struct Fact {
    KnownBits Bits = KnownBits(64);
    unsigned SignBits = 1;
  };

  explicit SBFKnownBits(const MachineFunction &MF);
  Fact get(const MachineOperand &Operand) const;

private:
  Fact compute(const MachineInstr &MI) const;
  Fact computePhi(const MachineInstr &Phi) const;
  Fact computeArithmetic(const MachineInstr &MI, SBFOperation Op) const;

  const SBFSubtarget &STI;
  /// Empty until the definition has been reached.
  IndexedMap<std::optional<Fact>, VirtReg2IndexFunctor> Facts;
};

/// The bits of each register that can affect what the program does.
class SBFDemandedBits {
public:
  explicit SBFDemandedBits(const MachineFunction &MF);
  uint64_t get(Register Reg) const {
    return Masks.inBounds(Reg) ? Masks[Reg] : UINT64_MAX;
  }

private:
  uint64_t compute(const MachineInstr &MI, unsigned Operand) const;

  const SBFSubtarget &STI;
  IndexedMap<uint64_t, VirtReg2IndexFunctor> Masks;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFBITFACTS_H

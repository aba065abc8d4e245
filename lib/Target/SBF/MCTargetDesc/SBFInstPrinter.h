//===- SBFInstPrinter.h - Prints instructions in rbpf syntax --------------===//

#ifndef SBF_LIB_TARGET_SBF_MCTARGETDESC_SBFINSTPRINTER_H
#define SBF_LIB_TARGET_SBF_MCTARGETDESC_SBFINSTPRINTER_H

#include "llvm/MC/MCInstPrinter.h"

namespace llvm {

class SBFInstPrinter : public MCInstPrinter {
public:
  using MCInstPrinter::MCInstPrinter;

  void printInst(const MCInst *MI, uint64_t Address, StringRef Annotation,
                 const MCSubtargetInfo &STI, raw_ostream &OS) override;
  void printRegName(raw_ostream &OS, MCRegister Reg) override;

  // Generated.
  std::pair<const char *, uint64_t>
  getMnemonic(const MCInst &MI) const override;
  static const char *getRegisterName(MCRegister Reg);

private:
  void printInstruction(const MCInst *MI, uint64_t Address, raw_ostream &OS);
  void printOperand(const MCInst *MI, unsigned Index, raw_ostream &OS);
  void printWideImmediate(const MCInst *MI, unsigned Index, raw_ostream &OS);
  void printOffset(const MCInst *MI, unsigned Index, raw_ostream &OS);
  void printOffset(const MCInst *MI, uint64_t, unsigned Index,
                   raw_ostream &OS) {
    printOffset(MI, Index, OS);
  }
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_MCTARGETDESC_SBFINSTPRINTER_H

//===- SBFELFObjectWriter.cpp - Chooses relocations -----------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "Platform/VM.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCELFObjectWriter.h"
#include "llvm/MC/MCValue.h"

using namespace llvm;

namespace {

struct SBFELFObjectWriter : MCELFObjectTargetWriter {
  SBFELFObjectWriter()
      : MCELFObjectTargetWriter(/*Is64Bit_=*/true, ELF::ELFOSABI_NONE,
                                ELF::EM_BPF, /*HasRelocationAddend_=*/false,
                                sbf::vm::ObjectABIVersion) {}

  unsigned getRelocType(const MCFixup &Fixup, const MCValue &,
                        bool IsPCRel) const override {
    if (!IsPCRel) {
      switch (Fixup.getKind()) {
      case SBF::FixupCall:
        return ELF::R_BPF_64_32;
      case SBF::FixupWideImmediate:
        return ELF::R_BPF_64_64;
      case SBF::FixupImmediate:
      case FK_Data_4:
        return ELF::R_BPF_64_ABS32;
      case FK_Data_8:
        return ELF::R_BPF_64_ABS64;
      }
    }
    reportError(Fixup.getLoc(), "an address in data must be absolute, and 4 or "
                                "8 bytes wide");
    return ELF::R_BPF_NONE;
  }

  // The linker's call graph is made of these symbols.
  bool needsRelocateWithSymbol(const MCValue &, unsigned Type) const override {
    return Type == ELF::R_BPF_64_32;
  }
};

} // namespace

std::unique_ptr<MCObjectTargetWriter> llvm::createSBFELFObjectWriter() {
  return std::make_unique<SBFELFObjectWriter>();
}

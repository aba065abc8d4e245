//===- SBFAsmBackend.cpp - Applies fixups ---------------------------------===//
//
// Relocations are REL: what a fixup writes for an unresolved symbol is the
// addend. A value that does not fit its field is an error, never cut short.
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCSection.h"
#include "llvm/MC/MCValue.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;
using namespace llvm::support::endian;

namespace {

class SBFAsmBackend : public MCAsmBackend {
public:
  SBFAsmBackend() : MCAsmBackend(endianness::little) {}

  std::unique_ptr<MCObjectTargetWriter>
  createObjectTargetWriter() const override {
    return createSBFELFObjectWriter();
  }

  MCFixupKindInfo getFixupKindInfo(MCFixupKind Kind) const override {
    static const MCFixupKindInfo Infos[] = {{"jump", 16, 16, 0},
                                            {"call", 32, 32, 0},
                                            {"immediate", 0, 32, 0},
                                            {"wide_immediate", 32, 32, 0}};
    return Kind < FirstTargetFixupKind ? MCAsmBackend::getFixupKindInfo(Kind)
                                       : Infos[Kind - FirstTargetFixupKind];
  }

  void applyFixup(const MCFragment &Fragment, const MCFixup &Fixup,
                  const MCValue &Target, uint8_t *Data, uint64_t Value,
                  bool IsResolved) override;

  bool writeNopData(raw_ostream &OS, uint64_t Count,
                    const MCSubtargetInfo *) const override {
    constexpr uint64_t JumpToNext = 0x05;
    OS.write_zeros(Count % SBF::SlotSize);
    for (uint64_t Slot = 0; Slot != Count / SBF::SlotSize; ++Slot)
      write(OS, JumpToNext, Endian);
    return true;
  }

private:
  void applyJump(const MCFragment &Fragment, const MCFixup &Fixup,
                 const MCValue &Target, uint8_t *Data);
};

} // namespace

// No relocation describes a jump, so even one to a global label is settled
// here.
void SBFAsmBackend::applyJump(const MCFragment &Fragment, const MCFixup &Fixup,
                              const MCValue &Target, uint8_t *Data) {
  const MCSymbol *Label = Target.getAddSym();
  if (!Label || Target.getSubSym() || !Label->isInSection() ||
      &Label->getSection() != Fragment.getParent())
    return getContext().reportError(
        Fixup.getLoc(), "a jump needs a label that is defined in its section");
  int64_t Distance = Asm->getSymbolOffset(*Label) + Target.getConstant() -
                     Asm->getFragmentOffset(Fragment) - Fixup.getOffset() -
                     SBF::SlotSize;
  if (!isShiftedInt<16, 3>(Distance))
    return getContext().reportError(
        Fixup.getLoc(), "a jump reaches whole slots from -32768 to 32767 only");
  write16le(Data + SBF::OffsetField, Distance / SBF::SlotSize);
}

void SBFAsmBackend::applyFixup(const MCFragment &Fragment, const MCFixup &Fixup,
                               const MCValue &Target, uint8_t *Data,
                               uint64_t Value, bool IsResolved) {
  if (Fixup.getKind() == SBF::FixupJump)
    return applyJump(Fragment, Fixup, Target, Data);
  maybeAddReloc(Fragment, Fixup, Target, Value, IsResolved);
  if (mc::isRelocation(Fixup.getKind()))
    return;

  auto Require = [&](bool Holds, const char *Message) {
    if (!Holds)
      getContext().reportError(Fixup.getLoc(), Message);
  };
  switch (Fixup.getKind()) {
  case SBF::FixupCall:
    Require(!IsResolved && isShiftedInt<31, 3>(Value),
            "a call needs a function");
    return write32le(Data + SBF::ImmediateField,
                     static_cast<int64_t>(Value) / SBF::SlotSize - 1);
  case SBF::FixupImmediate:
    Require(isInt<32>(Value), "value does not fit a signed 32-bit immediate");
    return write32le(Data, Value);
  case SBF::FixupWideImmediate:
    Require(IsResolved || isInt<32>(Value),
            "offset from a symbol does not fit 32 bits");
    write32le(Data + SBF::ImmediateField, Lo_32(Value));
    if (IsResolved)
      write32le(Data + SBF::SlotSize + SBF::ImmediateField, Hi_32(Value));
    return;
  default:
    unsigned Bits = getFixupKindInfo(Fixup.getKind()).TargetSize;
    Require(isIntN(Bits, Value) || isUIntN(Bits, Value),
            "value does not fit its field");
    for (unsigned Bit = 0; Bit < Bits; Bit += 8)
      *Data++ = Value >> Bit;
  }
}

MCAsmBackend *llvm::createSBFAsmBackend(const Target &, const MCSubtargetInfo &,
                                        const MCRegisterInfo &,
                                        const MCTargetOptions &) {
  return new SBFAsmBackend();
}

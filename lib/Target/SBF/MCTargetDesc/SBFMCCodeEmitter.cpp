//===- SBFMCCodeEmitter.cpp - Encodes instructions ------------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstBuilder.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace {

class SBFMCCodeEmitter : public MCCodeEmitter {
public:
  SBFMCCodeEmitter(const MCInstrInfo &MII, MCContext &Ctx)
      : MII(MII), Ctx(Ctx) {}

  void encodeInstruction(const MCInst &MI, SmallVectorImpl<char> &Code,
                         SmallVectorImpl<MCFixup> &Fixups,
                         const MCSubtargetInfo &STI) const override;

private:
  uint64_t getMachineOpValue(const MCInst &MI, const MCOperand &Operand,
                             SmallVectorImpl<MCFixup> &Fixups,
                             const MCSubtargetInfo &STI) const;

  // Generated.
  uint64_t getBinaryCodeForInstr(const MCInst &MI,
                                 SmallVectorImpl<MCFixup> &Fixups,
                                 const MCSubtargetInfo &STI) const;

  const MCInstrInfo &MII;
  MCContext &Ctx;
};

} // namespace

#include "SBFGenMCCodeEmitter.inc"

uint64_t SBFMCCodeEmitter::getMachineOpValue(const MCInst &MI,
                                             const MCOperand &Operand,
                                             SmallVectorImpl<MCFixup> &Fixups,
                                             const MCSubtargetInfo &) const {
  if (Operand.isReg())
    return Ctx.getRegisterInfo()->getEncodingValue(Operand.getReg());
  if (Operand.isImm())
    return Operand.getImm();

  const MCInstrDesc &Desc = MII.get(MI.getOpcode());
  const MCExpr *Value = Operand.getExpr();
  if (Desc.isBranch() && &Operand == std::prev(MI.end()))
    Fixups.push_back(MCFixup::create(0, Value, SBF::FixupJump, /*PCRel=*/true));
  else if (Desc.isCall())
    Fixups.push_back(MCFixup::create(0, Value, SBF::FixupCall));
  else if (Desc.getSize() > SBF::SlotSize)
    Fixups.push_back(MCFixup::create(0, Value, SBF::FixupWideImmediate));
  else
    Fixups.push_back(
        MCFixup::create(SBF::ImmediateField, Value, SBF::FixupImmediate));
  return 0;
}

void SBFMCCodeEmitter::encodeInstruction(const MCInst &MI,
                                         SmallVectorImpl<char> &Code,
                                         SmallVectorImpl<MCFixup> &Fixups,
                                         const MCSubtargetInfo &STI) const {
  auto Write = [&](uint64_t Slot) {
    support::endian::write(Code, Slot, endianness::little);
  };
  uint64_t Slot = getBinaryCodeForInstr(MI, Fixups, STI);
  if (MII.get(MI.getOpcode()).getSize() == SBF::SlotSize)
    return Write(Slot);

  MCRegister Reg = MI.getOperand(0).getReg();
  uint64_t Value = MI.getOperand(1).isImm() ? MI.getOperand(1).getImm() : 0;
  if (MI.getOpcode() == SBF::LDDW) {
    Write(Slot);
    Write(Make_64(Hi_32(Value), 0));
    return;
  }
  Write(getBinaryCodeForInstr(
      MCInstBuilder(SBF::MOV32ri).addReg(Reg).addImm(Lo_32(Value)), Fixups,
      STI));
  Write(getBinaryCodeForInstr(
      MCInstBuilder(SBF::HOR64).addReg(Reg).addReg(Reg).addImm(Hi_32(Value)),
      Fixups, STI));
}

MCCodeEmitter *llvm::createSBFMCCodeEmitter(const MCInstrInfo &MII,
                                            MCContext &Ctx) {
  return new SBFMCCodeEmitter(MII, Ctx);
}

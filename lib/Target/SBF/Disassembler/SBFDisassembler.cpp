//===- SBFDisassembler.cpp - Decodes instructions as the VM reads them ----===//
//
// The VM ignores the fields that an instruction does not use. Where they are
// not zero the result is a soft failure: the instruction that the VM will run,
// which encodes to other bytes.
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/MC/MCDecoder.h"
#include "llvm/MC/MCDecoderOps.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"

#define DEBUG_TYPE "sbf-disassembler"

using namespace llvm;
using namespace llvm::MCD;
using DecodeStatus = MCDisassembler::DecodeStatus;

/// Never fails, so that a bad register is not taken for an unused field.
static DecodeStatus decodeRegister(MCInst &Inst, uint64_t Number, uint64_t,
                                   const MCDisassembler *) {
  bool Exists = Number <= SBF::R10 - SBF::R0;
  Inst.addOperand(MCOperand::createReg(Exists ? SBF::R0 + Number : 0));
  return MCDisassembler::Success;
}
constexpr auto *DecodeGPRRegisterClass = decodeRegister;
constexpr auto *DecodeGPRFPRegisterClass = decodeRegister;

template <unsigned Bits>
static DecodeStatus decodeSigned(MCInst &Inst, uint64_t Field, uint64_t,
                                 const MCDisassembler *) {
  Inst.addOperand(MCOperand::createImm(SignExtend64<Bits>(Field)));
  return MCDisassembler::Success;
}

#include "SBFGenDisassemblerTables.inc"

namespace {

class SBFDisassembler : public MCDisassembler {
public:
  using MCDisassembler::MCDisassembler;

  DecodeStatus getInstruction(MCInst &Inst, uint64_t &Size,
                              ArrayRef<uint8_t> Bytes, uint64_t Address,
                              raw_ostream &) const override;

private:
  bool decodeExactly(MCInst &Inst, uint64_t Slot) const;
  DecodeStatus decodeSlot(MCInst &Inst, uint64_t Slot) const;
};

} // namespace

constexpr uint64_t Destination = 0x0f00, Source = 0xf000, Offset = 0xffff0000,
                   Immediate = 0xffffffff00000000;

bool SBFDisassembler::decodeExactly(MCInst &Inst, uint64_t Slot) const {
  // Where versions give one opcode several meanings, each is in its own table.
  for (const uint8_t *Table :
       {DecoderTable64, DecoderTableReused64, DecoderTableReusedAgain64}) {
    Inst.clear();
    if (decodeInstruction(Table, Inst, Slot, 0, this, STI) == Success)
      return true;
  }
  return false;
}

DecodeStatus SBFDisassembler::decodeSlot(MCInst &Inst, uint64_t Slot) const {
  constexpr uint64_t Call = 0x85, CallsFunction = 0x1000;
  if (uint8_t(Slot) == Call) {
    // Without static syscalls, only a relocation makes a call one.
    if (!STI.hasFeature(SBF::FeatureStaticSyscalls))
      Slot = (Slot & ~Source) | CallsFunction;
    else if ((Slot & Source) > CallsFunction)
      return Fail;
  }
  // Each set of fields comes after its subsets, so only unused ones are lost.
  for (unsigned Set = 0; Set != 16; ++Set) {
    uint64_t Ignored = (Set & 1 ? Offset : 0) | (Set & 2 ? Immediate : 0) |
                       (Set & 4 ? Destination : 0) | (Set & 8 ? Source : 0);
    if (decodeExactly(Inst, Slot & ~Ignored))
      return Set ? SoftFail : Success;
  }
  return Fail;
}

DecodeStatus SBFDisassembler::getInstruction(MCInst &Inst, uint64_t &Size,
                                             ArrayRef<uint8_t> Bytes, uint64_t,
                                             raw_ostream &) const {
  Size = std::min<uint64_t>(SBF::SlotSize, Bytes.size());
  if (Size < SBF::SlotSize)
    return Fail;
  uint64_t Slot = support::endian::read64le(Bytes.data());
  // The tables know single slots, and the first of lddw has the fields of mov.
  constexpr uint8_t Wide = 0x18, Move = 0xb7;
  bool IsWide = uint8_t(Slot) == Wide && !STI.hasFeature(SBF::FeatureHor);
  DecodeStatus Status = decodeSlot(Inst, IsWide ? Slot - Wide + Move : Slot);
  if (Status == Fail || any_of(Inst, [](const MCOperand &Operand) {
        return Operand.isReg() && !Operand.getReg();
      }))
    return Fail;
  if (!IsWide)
    return Status;

  if (Bytes.size() < 2 * Size || Bytes[Size] != 0)
    return Fail;
  uint64_t Second = support::endian::read64le(&Bytes[Size]);
  Inst.setOpcode(SBF::LDDW);
  Inst.getOperand(1).setImm(Make_64(Hi_32(Second), Hi_32(Slot)));
  Size *= 2;
  return Lo_32(Second) ? SoftFail : Status;
}

void llvm::registerSBFDisassembler() {
  TargetRegistry::RegisterMCDisassembler(
      getTheSBFTarget(),
      [](const Target &, const MCSubtargetInfo &STI, MCContext &Context)
          -> MCDisassembler * { return new SBFDisassembler(STI, Context); });
}

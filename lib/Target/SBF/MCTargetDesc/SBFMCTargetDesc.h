//===- SBFMCTargetDesc.h - Opcodes, registers and fixups ------------------===//

#ifndef SBF_LIB_TARGET_SBF_MCTARGETDESC_SBFMCTARGETDESC_H
#define SBF_LIB_TARGET_SBF_MCTARGETDESC_SBFMCTARGETDESC_H

#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include <memory>

#define GET_REGINFO_ENUM
#include "SBFGenRegisterInfo.inc"
#define GET_INSTRINFO_ENUM
#include "SBFGenInstrInfo.inc"
#define GET_SUBTARGETINFO_ENUM
#include "SBFGenSubtargetInfo.inc"

namespace llvm {

class MCAsmBackend;
class MCCodeEmitter;
class MCContext;
class MCObjectTargetWriter;
class MCStreamer;
class MCTargetOptions;
class Target;

namespace SBF {

/// The size of an instruction, `lddw` aside, and the unit of jumps.
constexpr unsigned SlotSize = 8;
/// Where a slot holds its offset and its immediate.
constexpr unsigned OffsetField = 2, ImmediateField = 4;

enum Fixups {
  FixupJump = FirstTargetFixupKind,
  FixupCall,
  FixupImmediate,
  FixupWideImmediate,
};

// The tables of SBFInstrInfo.td. Each gives -1 where there is no such form.
int getImmediateForm(uint16_t Opcode);
int getRegisterForm(uint16_t Opcode);
int get32BitForm(uint16_t Opcode);
int get64BitForm(uint16_t Opcode);
int getMovedForm(uint16_t Opcode);

/// Puts the version in the header of the ELF object being streamed.
void recordVersion(MCStreamer &Streamer, const MCSubtargetInfo &STI);

} // namespace SBF

MCCodeEmitter *createSBFMCCodeEmitter(const MCInstrInfo &MII, MCContext &Ctx);
MCAsmBackend *createSBFAsmBackend(const Target &T, const MCSubtargetInfo &STI,
                                  const MCRegisterInfo &MRI,
                                  const MCTargetOptions &Options);
std::unique_ptr<MCObjectTargetWriter> createSBFELFObjectWriter();

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_MCTARGETDESC_SBFMCTARGETDESC_H

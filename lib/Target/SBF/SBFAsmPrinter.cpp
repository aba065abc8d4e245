//===- SBFAsmPrinter.cpp - Turns machine instructions into MC ones --------===//

#include "MCTargetDesc/SBFInstPrinter.h"
#include "Platform/Syscalls.h"
#include "SBFSubtarget.h"
#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstBuilder.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetLoweringObjectFile.h"

using namespace llvm;

namespace {

class SBFAsmPrinter : public AsmPrinter {
public:
  static inline char ID = 0;

  SBFAsmPrinter(TargetMachine &TM, std::unique_ptr<MCStreamer> Streamer)
      : AsmPrinter(TM, std::move(Streamer), ID) {}

  StringRef getPassName() const override { return "SBF assembly printer"; }
  void emitStartOfAsmFile(Module &) override {
    if (OutStreamer->hasRawTextSupport())
      OutStreamer->emitRawText("\t.arch\t" + TM.getTargetCPU());
  }
  void emitInstruction(const MachineInstr *MI) override;
  void emitFunctionBodyEnd() override;
  bool PrintAsmOperand(const MachineInstr *MI, unsigned Index,
                       const char *Modifier, raw_ostream &OS) override;
  bool PrintAsmMemoryOperand(const MachineInstr *MI, unsigned Index,
                             const char *Modifier, raw_ostream &OS) override;

private:
  MCOperand lowerOperand(const MachineOperand &Operand);
  void emit(const MCInst &Inst) { EmitToStreamer(*OutStreamer, Inst); }
  void emitTrap();
  void emitPushFrame();
  void emitGrowStack(Register Address);
};

} // namespace

MCOperand SBFAsmPrinter::lowerOperand(const MachineOperand &Operand) {
  if (Operand.isReg())
    return MCOperand::createReg(Operand.getReg());
  if (Operand.isImm())
    return MCOperand::createImm(Operand.getImm());
  if (Operand.isMBB())
    return MCOperand::createExpr(
        MCSymbolRefExpr::create(Operand.getMBB()->getSymbol(), OutContext));

  const MCExpr *Address =
      MCSymbolRefExpr::create(getSymbol(Operand.getGlobal()), OutContext);
  if (Operand.getOffset())
    Address = MCBinaryExpr::createAdd(
        Address, MCConstantExpr::create(Operand.getOffset(), OutContext),
        OutContext);
  return MCOperand::createExpr(Address);
}

void SBFAsmPrinter::emitTrap() {
  emit(MCInstBuilder(SBF::SYSCALL)
           .addExpr(MCSymbolRefExpr::create(GetExternalSymbolSymbol("abort"),
                                            OutContext)));
}

// The function's own `exit` comes back to this one, which passes it on.
void SBFAsmPrinter::emitPushFrame() {
  emit(MCInstBuilder(SBF::CALL).addImm(1));
  emit(MCInstBuilder(SBF::EXIT));
}

void SBFAsmPrinter::emitGrowStack(Register Address) {
  auto EmitTest = [&](unsigned Opcode, int Skip) {
    emit(MCInstBuilder(Opcode).addReg(Address).addReg(SBF::R10).addImm(Skip));
  };
  if (MF->getSubtarget<SBFSubtarget>().hasDynamicFrames()) {
    constexpr int Step = 8 * sbf::vm::DynamicFrameAlignment;
    EmitTest(SBF::JGE64rr, 2);
    emit(MCInstBuilder(SBF::ADJUST_FRAME).addImm(-Step));
    EmitTest(SBF::JLT64rr, -2);
  } else {
    EmitTest(SBF::JLE64rr, 3);
    emitPushFrame();
    EmitTest(SBF::JGT64rr, -3);
  }
}

void SBFAsmPrinter::emitInstruction(const MachineInstr *MI) {
  switch (MI->getOpcode()) {
  case SBF::TRAP:
    return emitTrap();
  case SBF::PUSH_FRAME:
    return emitPushFrame();
  case SBF::READ_STACK:
    return emit(MCInstBuilder(SBF::MOV64rr)
                    .addReg(MI->getOperand(0).getReg())
                    .addReg(SBF::R10));
  case SBF::GROW_STACK:
    return emitGrowStack(MI->getOperand(0).getReg());
  case SBF::FRAME_ADDRESS: {
    Register Dst = MI->getOperand(0).getReg();
    emit(MCInstBuilder(SBF::MOV64rr)
             .addReg(Dst)
             .addReg(MI->getOperand(1).getReg()));
    emit(MCInstBuilder(SBF::ADD64ri)
             .addReg(Dst)
             .addReg(Dst)
             .addImm(MI->getOperand(2).getImm()));
    return;
  }
  }

  MCInst Inst;
  Inst.setOpcode(MI->getOpcode());
  if (int Moved = SBF::getMovedForm(MI->getOpcode());
      Moved >= 0 && MF->getSubtarget<SBFSubtarget>().hasMovedMemory())
    Inst.setOpcode(Moved);
  if (MI->getOpcode() == SBF::LDDW && MF->getSubtarget<SBFSubtarget>().hasHor())
    Inst.setOpcode(SBF::MOVDW);
  for (const MachineOperand &Operand : MI->explicit_operands())
    Inst.addOperand(lowerOperand(Operand));
  emit(Inst);
}

// Neither a label nor a call that should not have returned may lead into
// whatever the linker puts next.
void SBFAsmPrinter::emitFunctionBodyEnd() {
  auto Last = MF->back().getLastNonDebugInstr();
  if (Last != MF->back().end()) {
    const sbf::Syscall *Syscall = SBF::getSyscall(*Last);
    if (Last->isBarrier() || Last->getOpcode() == SBF::TRAP ||
        (Syscall && Syscall->Result == sbf::Syscall::Outcome::Stops))
      return;
  }
  emitTrap();
}

bool SBFAsmPrinter::PrintAsmOperand(const MachineInstr *MI, unsigned Index,
                                    const char *Modifier, raw_ostream &OS) {
  if (Modifier && *Modifier)
    return AsmPrinter::PrintAsmOperand(MI, Index, Modifier, OS);
  const MachineOperand &Operand = MI->getOperand(Index);
  if (Operand.isReg())
    OS << SBFInstPrinter::getRegisterName(Operand.getReg());
  else if (Operand.isImm())
    OS << Operand.getImm();
  else
    return true;
  return false;
}

bool SBFAsmPrinter::PrintAsmMemoryOperand(const MachineInstr *MI,
                                          unsigned Index, const char *Modifier,
                                          raw_ostream &OS) {
  if ((Modifier && *Modifier) || !MI->getOperand(Index).isReg())
    return true;
  OS << '[' << SBFInstPrinter::getRegisterName(MI->getOperand(Index).getReg())
     << "+0]";
  return false;
}

void llvm::registerSBFAsmPrinter() {
  RegisterAsmPrinter<SBFAsmPrinter> Printer(getTheSBFTarget());
}

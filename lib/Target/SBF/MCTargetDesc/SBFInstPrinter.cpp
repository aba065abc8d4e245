//===- SBFInstPrinter.cpp - Prints instructions in rbpf syntax ------------===//

#include "MCTargetDesc/SBFInstPrinter.h"
#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

#include "SBFGenAsmWriter.inc"

void SBFInstPrinter::printInst(const MCInst *MI, uint64_t Address,
                               StringRef Annotation, const MCSubtargetInfo &,
                               raw_ostream &OS) {
  printInstruction(MI, Address, OS);
  printAnnotation(OS, Annotation);
}

void SBFInstPrinter::printRegName(raw_ostream &OS, MCRegister Reg) {
  OS << getRegisterName(Reg);
}

void SBFInstPrinter::printOperand(const MCInst *MI, unsigned Index,
                                  raw_ostream &OS) {
  const MCOperand &Operand = MI->getOperand(Index);
  if (Operand.isReg())
    printRegName(OS, Operand.getReg());
  else if (Operand.isImm())
    OS << Operand.getImm();
  else
    MAI.printExpr(OS, *Operand.getExpr());
}

void SBFInstPrinter::printWideImmediate(const MCInst *MI, unsigned Index,
                                        raw_ostream &OS) {
  if (MI->getOperand(Index).isImm())
    OS << format_hex(MI->getOperand(Index).getImm(), 0);
  else
    printOperand(MI, Index, OS);
}

void SBFInstPrinter::printOffset(const MCInst *MI, unsigned Index,
                                 raw_ostream &OS) {
  const MCOperand &Operand = MI->getOperand(Index);
  if (Operand.isImm() && Operand.getImm() >= 0)
    OS << '+';
  printOperand(MI, Index, OS);
}

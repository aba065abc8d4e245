//===- SBFRegisterBankInfo.cpp - The one register bank --------------------===//

#include "GISel/SBFRegisterBankInfo.h"
#include "SBFRegisterInfo.h"
#include "llvm/CodeGen/MachineInstr.h"

#define GET_TARGET_REGBANK_IMPL
#include "SBFGenRegisterBank.inc"

using namespace llvm;

const RegisterBankInfo::InstructionMapping &
SBFRegisterBankInfo::getInstrMapping(const MachineInstr &MI) const {
  const ValueMapping &Word = getValueMapping(0, 64, getRegBank(SBF::GPRBankID));
  SmallVector<const ValueMapping *, 4> Operands;
  for (const MachineOperand &Operand : MI.operands())
    Operands.push_back(Operand.isReg() && Operand.getReg() ? &Word : nullptr);
  return getInstructionMapping(DefaultMappingID, /*Cost=*/1,
                               getOperandsMapping(Operands), Operands.size());
}

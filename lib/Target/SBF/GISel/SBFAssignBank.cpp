//===- SBFAssignBank.cpp - Puts every value in the one bank ---------------===//
//
// LLVM's pass would weigh a mapping for each instruction, with nothing to
// choose.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;

namespace {

struct SBFAssignBank : MachineFunctionPass {
  static inline char ID = 0;
  SBFAssignBank() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  MachineFunctionProperties getSetProperties() const override {
    return MachineFunctionProperties().setRegBankSelected();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};

} // namespace

bool SBFAssignBank::runOnMachineFunction(MachineFunction &MF) {
  MachineRegisterInfo &MRI = MF.getRegInfo();
  const RegisterBank &Bank =
      MF.getSubtarget().getRegBankInfo()->getRegBank(SBF::GPRBankID);
  for (unsigned Index : seq(MRI.getNumVirtRegs()))
    if (Register Reg = Register::index2VirtReg(Index);
        MRI.getRegClassOrRegBank(Reg).isNull())
      MRI.setRegBank(Reg, Bank);
  return true;
}

SBF_DEFINE_PASS(SBFAssignBank, "sbf-assign-bank", "SBF bank assignment")

//===- SBFRecordClobbers.cpp - Tells callers which registers survive ------===//
//
// Callees are compiled first, so a caller can keep values in those of r0-r5
// that the finished callee leaves alone.
//
//===----------------------------------------------------------------------===//

#include "SBFPasses.h"
#include "SBFSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;

namespace {

struct SBFRecordClobbers : MachineFunctionPass {
  static inline char ID = 0;
  SBFRecordClobbers() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    // The linker may choose another body for a weak function.
    Function &F = MF.getFunction();
    if (!F.hasExactDefinition())
      return false;
    const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
    unsigned Clobbers = 0;
    for (const MachineBasicBlock &Block : MF)
      for (const MachineInstr &MI : Block)
        for (MCPhysReg Reg : SBF::GPRRegClass)
          if (MI.modifiesRegister(Reg, &TRI))
            Clobbers |= 1 << TRI.getEncodingValue(Reg);
    F.addFnAttr(SBF::ClobbersAttribute, utostr(Clobbers));
    return false;
  }
};

} // namespace

SBF_DEFINE_PASS(SBFRecordClobbers, "sbf-record-clobbers",
                "SBF record of clobbered registers")

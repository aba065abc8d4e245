//===- SBFCallLowering.h - Lowers calls, arguments and returns ------------===//

#ifndef SBF_LIB_TARGET_SBF_GISEL_SBFCALLLOWERING_H
#define SBF_LIB_TARGET_SBF_GISEL_SBFCALLLOWERING_H

#include "llvm/CodeGen/GlobalISel/CallLowering.h"

namespace llvm {

class SBFCallLowering : public CallLowering {
public:
  using CallLowering::CallLowering;

  bool canLowerReturn(MachineFunction &MF, CallingConv::ID CallConv,
                      SmallVectorImpl<BaseArgInfo> &Results,
                      bool IsVarArg) const override;
  bool lowerReturn(MachineIRBuilder &B, const Value *Result,
                   ArrayRef<Register> Regs,
                   FunctionLoweringInfo &FLI) const override;
  bool lowerFormalArguments(MachineIRBuilder &B, const Function &F,
                            ArrayRef<ArrayRef<Register>> Regs,
                            FunctionLoweringInfo &FLI) const override;
  bool lowerCall(MachineIRBuilder &B, CallLoweringInfo &Info) const override;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_GISEL_SBFCALLLOWERING_H

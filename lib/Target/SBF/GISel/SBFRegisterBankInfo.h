//===- SBFRegisterBankInfo.h - The one register bank ----------------------===//

#ifndef SBF_LIB_TARGET_SBF_GISEL_SBFREGISTERBANKINFO_H
#define SBF_LIB_TARGET_SBF_GISEL_SBFREGISTERBANKINFO_H

#include "llvm/CodeGen/RegisterBankInfo.h"

#define GET_REGBANK_DECLARATIONS
#include "SBFGenRegisterBank.inc"

namespace llvm {

class SBFGenRegisterBankInfo : public RegisterBankInfo {
#define GET_TARGET_REGBANK_CLASS
#include "SBFGenRegisterBank.inc"
};

class SBFRegisterBankInfo final : public SBFGenRegisterBankInfo {};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_GISEL_SBFREGISTERBANKINFO_H

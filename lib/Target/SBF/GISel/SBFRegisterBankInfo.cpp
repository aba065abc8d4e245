//===- SBFRegisterBankInfo.cpp - The one register bank --------------------===//

#include "GISel/SBFRegisterBankInfo.h"
#include "SBFRegisterInfo.h"

#define GET_TARGET_REGBANK_IMPL
#include "SBFGenRegisterBank.inc"

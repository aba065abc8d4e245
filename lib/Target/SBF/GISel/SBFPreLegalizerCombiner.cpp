//===- SBFPreLegalizerCombiner.cpp - Combines before legalization ---------===//
//
// The rules are listed in SBFCombine.td.
//
//===----------------------------------------------------------------------===//

#include "GISel/SBFCombiner.h"

#define GET_GICOMBINER_DEPS
#include "SBFGenPreLegalizerCombiner.inc"
#undef GET_GICOMBINER_DEPS

#define DEBUG_TYPE "sbf-prelegalizer-combiner"

using namespace llvm;

namespace {

#define GET_GICOMBINER_TYPES
#include "SBFGenPreLegalizerCombiner.inc"
#undef GET_GICOMBINER_TYPES

struct SBFPreLegalizerRules
    : SBFCombinerRules<SBFPreLegalizerRulesRuleConfig, true> {
  SBFPreLegalizerRules(MachineFunction &MF, CombinerInfo &Info,
                       GISelValueTracking &Tracking);

  bool tryCombineAll(MachineInstr &I) const override;

#define GET_GICOMBINER_CLASS_MEMBERS
#include "SBFGenPreLegalizerCombiner.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "SBFGenPreLegalizerCombiner.inc"
#undef GET_GICOMBINER_IMPL

SBFPreLegalizerRules::SBFPreLegalizerRules(MachineFunction &MF,
                                           CombinerInfo &Info,
                                           GISelValueTracking &Tracking)
    : SBFCombinerRules(MF, Info, Tracking),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "SBFGenPreLegalizerCombiner.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

using SBFPreLegalizerCombiner = SBFCombinerPass<SBFPreLegalizerRules>;

} // namespace

SBF_DEFINE_PASS(SBFPreLegalizerCombiner, DEBUG_TYPE,
                "SBF pre-legalizer combiner")

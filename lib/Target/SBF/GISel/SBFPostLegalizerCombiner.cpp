//===- SBFPostLegalizerCombiner.cpp - Combines after legalization ---------===//
//
// The rules are listed in SBFCombine.td.
//
//===----------------------------------------------------------------------===//

#include "GISel/SBFCombiner.h"

#define GET_GICOMBINER_DEPS
#include "SBFGenPostLegalizerCombiner.inc"
#undef GET_GICOMBINER_DEPS

#define DEBUG_TYPE "sbf-postlegalizer-combiner"

using namespace llvm;

namespace {

#define GET_GICOMBINER_TYPES
#include "SBFGenPostLegalizerCombiner.inc"
#undef GET_GICOMBINER_TYPES

struct SBFPostLegalizerRules
    : SBFCombinerRules<SBFPostLegalizerRulesRuleConfig, false> {
  SBFPostLegalizerRules(MachineFunction &MF, CombinerInfo &Info,
                        GISelValueTracking &Tracking);

  bool tryCombineAll(MachineInstr &I) const override;

#define GET_GICOMBINER_CLASS_MEMBERS
#include "SBFGenPostLegalizerCombiner.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "SBFGenPostLegalizerCombiner.inc"
#undef GET_GICOMBINER_IMPL

SBFPostLegalizerRules::SBFPostLegalizerRules(MachineFunction &MF,
                                             CombinerInfo &Info,
                                             GISelValueTracking &Tracking)
    : SBFCombinerRules(MF, Info, Tracking),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "SBFGenPostLegalizerCombiner.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

using SBFPostLegalizerCombiner = SBFCombinerPass<SBFPostLegalizerRules>;

} // namespace

SBF_DEFINE_PASS(SBFPostLegalizerCombiner, DEBUG_TYPE,
                "SBF post-legalizer combiner")

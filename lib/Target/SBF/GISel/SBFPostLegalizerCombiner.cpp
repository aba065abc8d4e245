//===- SBFPostLegalizerCombiner.cpp - Combines after legalization ---------===//
//
// The rules are listed in SBFCombine.td.
//
//===----------------------------------------------------------------------===//

#include "GISel/SBFCombiner.h"

#define DEBUG_TYPE "sbf-postlegalizer-combiner"

#define SBF_GENERATED "SBFGenPostLegalizerCombiner.inc"
#define SBF_RULES SBFPostLegalizerRules
#define SBF_RULE_CONFIG SBFPostLegalizerRulesRuleConfig
#define SBF_IS_PRE_LEGALIZE false
#include "GISel/SBFCombinerRules.def"

using SBFPostLegalizerCombiner = SBFCombinerPass<SBF_RULES>;

SBF_DEFINE_PASS(SBFPostLegalizerCombiner, DEBUG_TYPE,
                "SBF post-legalizer combiner")

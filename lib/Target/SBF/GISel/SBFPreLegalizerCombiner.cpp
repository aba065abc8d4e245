//===- SBFPreLegalizerCombiner.cpp - Combines before legalization ---------===//
//
// The rules are listed in SBFCombine.td.
//
//===----------------------------------------------------------------------===//

#include "GISel/SBFCombiner.h"

#define DEBUG_TYPE "sbf-prelegalizer-combiner"

#define SBF_GENERATED "SBFGenPreLegalizerCombiner.inc"
#define SBF_RULES SBFPreLegalizerRules
#define SBF_RULE_CONFIG SBFPreLegalizerRulesRuleConfig
#define SBF_IS_PRE_LEGALIZE true
#include "GISel/SBFCombinerRules.def"

using SBFPreLegalizerCombiner = SBFCombinerPass<SBF_RULES>;

SBF_DEFINE_PASS(SBFPreLegalizerCombiner, DEBUG_TYPE,
                "SBF pre-legalizer combiner")

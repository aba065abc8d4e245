//===- SBFCombine.td - The generic combines that pay here --*- tablegen -*-===//
//
// Left out on purpose: whatever forms a select, a comparison, a rotate or a
// sign-extending load, none of which the machine has; and strength reduction,
// since a multiplication or a division costs as little as a shift.
//
//===----------------------------------------------------------------------===//

include "llvm/Target/GlobalISel/Combine.td"

def sbf_folds : GICombineGroup<[
  copy_prop, constant_fold_binop, commute_int_constant_to_rhs,
  right_identity_zero, right_identity_one_int, binop_right_to_zero,
  p2i_to_i2p, i2p_to_p2i, ptr_add_immed_chain, overlapping_and
]>;

def SBFPreLegalizerCombiner : GICombiner<"SBFPreLegalizerRules", [
  sbf_folds, reassoc_ptradd, constant_fold_cast_op, cast_of_cast_combines,
  anyext_trunc_fold
]>;

def SBFPostLegalizerCombiner : GICombiner<"SBFPostLegalizerRules", [
  sbf_folds, shift_immed_chain
]>;

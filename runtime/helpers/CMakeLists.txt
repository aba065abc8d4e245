# A branch costs 1 CU, so computing both sides of one never pays.
set(flags -fno-unroll-loops -mllvm -phi-node-folding-threshold=0
  -mllvm -two-entry-phi-node-folding-threshold=0 -mllvm -speculate-one-expensive-inst=false
  -mllvm -simplifycfg-branch-fold-threshold=0)

foreach(name divide divide_words float_arithmetic float_conversion)
  sbf_bitcode(helpers/${name}.bc ${name}.c FLAGS ${flags})
endforeach()

sbf_library(SBFOptimizer PCH llvm)

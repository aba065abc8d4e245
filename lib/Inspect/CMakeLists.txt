sbf_library(SBFInspect PCH llvm)

sbf_library(SBFRust PCH llvm)

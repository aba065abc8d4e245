sbf_library(SBFLinker PCH llvm)

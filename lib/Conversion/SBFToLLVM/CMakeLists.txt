sbf_library(SBFToLLVM PCH mlir)

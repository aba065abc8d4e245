sbf_library(SBFInterfaces PCH mlir)

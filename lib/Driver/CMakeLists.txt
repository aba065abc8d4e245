sbf_library(SBFDriver PCH mlir)

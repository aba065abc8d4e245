sbf_library(SBFForeign PCH mlir)

sbf_library(SBFBindings PCH mlir)

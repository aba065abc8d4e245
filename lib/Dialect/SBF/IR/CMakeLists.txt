sbf_library(SBFDialect PCH mlir)

sbf_library(KernelDialect PCH mlir)

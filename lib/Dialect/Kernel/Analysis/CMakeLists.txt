sbf_library(KernelAnalysis PCH mlir)

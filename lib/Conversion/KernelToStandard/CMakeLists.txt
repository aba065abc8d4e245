sbf_library(KernelToStandard PCH mlir)

sbf_library(KernelTransforms PCH mlir)

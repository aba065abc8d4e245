sbf_library(LLVMToSBF PCH mlir)

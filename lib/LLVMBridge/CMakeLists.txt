sbf_library(SBFLLVMBridge PCH mlir)

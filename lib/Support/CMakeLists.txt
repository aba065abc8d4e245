sbf_library(SBFSupport PCH mlir)

sbf_library(Frontend PCH mlir)

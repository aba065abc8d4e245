sbf_library(LegalizeIR PCH mlir)

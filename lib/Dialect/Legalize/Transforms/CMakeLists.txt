sbf_library(LegalizeTransforms PCH mlir)

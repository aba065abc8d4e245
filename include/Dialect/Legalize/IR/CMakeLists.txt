sbf_tablegen(mlir LegalizeOps.td LegalizeDialect.h.inc -gen-dialect-decls -dialect=legalize)
sbf_tablegen(mlir LegalizeOps.td LegalizeDialect.cpp.inc -gen-dialect-defs -dialect=legalize)
sbf_tablegen(mlir LegalizeOps.td LegalizeOps.h.inc -gen-op-decls)
sbf_tablegen(mlir LegalizeOps.td LegalizeOps.cpp.inc -gen-op-defs)

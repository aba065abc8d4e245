sbf_tablegen(mlir Passes.td Passes.h.inc -gen-pass-decls -name Foreign)

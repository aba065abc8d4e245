sbf_tablegen(mlir MemoryAccess.td MemoryAccess.h.inc -gen-op-interface-decls)
sbf_tablegen(mlir MemoryAccess.td MemoryAccess.cpp.inc -gen-op-interface-defs)

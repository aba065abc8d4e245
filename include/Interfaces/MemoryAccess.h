//===- MemoryAccess.h - What all loads and stores share ---------*- C++ -*-===//

#ifndef SBF_INTERFACES_MEMORYACCESS_H
#define SBF_INTERFACES_MEMORYACCESS_H

#include "mlir/IR/OpDefinition.h"

namespace sbf {

/// The size in bytes of the data that `Access` loads or stores.
uint64_t getDataWidth(mlir::Operation *Access);

/// Gives `llvm.load` and `llvm.store` the interface.
void registerMemoryAccessModels(mlir::DialectRegistry &Registry);

} // namespace sbf

#include "Interfaces/MemoryAccess.h.inc"

#endif // SBF_INTERFACES_MEMORYACCESS_H

//===- Frontend.h - Hands an imported file to the front end -----*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_FRONTEND_H
#define SBF_PYTHON_NATIVE_FRONTEND_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <pybind11/pytypes.h>

namespace sbf::python {

/// The kernel IR of an `sbf.source.Source`, or null after emitting errors.
/// The caller holds the GIL.
mlir::OwningOpRef<mlir::ModuleOp> buildKernelModule(mlir::MLIRContext &Context,
                                                    pybind11::handle Source,
                                                    bool NamesVariables);

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_FRONTEND_H

//===- Frontend.h - Hands an imported file to the front end -----*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_FRONTEND_H
#define SBF_PYTHON_NATIVE_FRONTEND_H

#include "Driver/Build.h"
#include "Frontend/Boundary.h"

#include <pybind11/pytypes.h>

namespace sbf::python {

/// Where to describe the entry kernel, if it is Python that will call it.
struct Described {
  frontend::Boundary &Types;
  /// The objects of `Types.Classes`.
  std::vector<pybind11::object> &Classes;
};

/// The kernel IR of an `sbf.source.Source`, or null after emitting errors.
/// The caller holds the GIL.
mlir::OwningOpRef<mlir::ModuleOp>
buildKernelModule(Session &Current, pybind11::handle Source,
                  const BuildOptions &Options,
                  std::optional<Described> ForPython = std::nullopt);

/// Raises sbf.CompileError with the session's diagnostics.
[[noreturn]] void raiseDiagnostics(Session &Current);

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_FRONTEND_H

// A fallback that keeps the module loading until the front end is written.
#include "Frontend.h"
__attribute__((weak)) mlir::OwningOpRef<mlir::ModuleOp>
sbf::python::buildKernelModule(mlir::MLIRContext &, pybind11::handle) {
  return nullptr;
}

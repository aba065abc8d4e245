//===- Inspect.h - Bindings of the tools that read programs -----*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_INSPECT_H
#define SBF_PYTHON_NATIVE_INSPECT_H

#include <pybind11/pybind11.h>

namespace sbf::python {

/// Each function raises ValueError for a file that it cannot read.
void bindInspection(pybind11::module_ &Native);

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_INSPECT_H

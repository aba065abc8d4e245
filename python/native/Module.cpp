//===- Module.cpp - The extension module sbf._native ----------------------===//

#include <pybind11/pybind11.h>

PYBIND11_MODULE(_native, Module) { Module.attr("version") = SBF_VERSION; }

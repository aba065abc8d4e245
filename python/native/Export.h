//===- Export.h - A kernel that Python calls --------------------*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_EXPORT_H
#define SBF_PYTHON_NATIVE_EXPORT_H

#include "Frontend/Boundary.h"
#include "Native/JIT.h"
#include "Native/Thunks.h"

#include <pybind11/pybind11.h>

namespace sbf::python {

using frontend::Form;

/// A kernel as the front end has translated it, with the module's constants of
/// that moment.
struct Export {
  struct Class {
    pybind11::object Type;
    /// The members of an enum, or the names of a struct's fields.
    std::vector<pybind11::object> Items;
  };

  const Class &getClass(const Form &Of) const { return Classes[*Of.Class]; }
  /// The error that `Code` stands for.
  pybind11::object makeError(uint32_t Code) const;
  [[noreturn]] void raiseError(uint32_t Code) const;

  std::string File;
  /// Kernel IR, as text.
  std::string IR;
  frontend::Boundary Types;
  std::vector<Class> Classes;
  /// For each parameter. A default is null if there is none.
  std::vector<pybind11::object> Names, Defaults;
  /// The C and LLVM IR that it calls.
  std::vector<std::string> Inputs;
  bool ChangesAny = false;
};

/// The machine code of an export, for one call or for a batch.
struct Code {
  std::shared_ptr<const Export> Kernel;
  std::unique_ptr<LoadedCode> Loaded;
  Thunk *Run = nullptr;
  uint64_t StackSize = 0;
  /// No constant in it is larger.
  uint64_t ObjectSize = 0;
};

/// Raises `Class(Message)`.
[[noreturn]] void raise(pybind11::handle Class, const llvm::Twine &Message);

/// Adds `Export`, `Code` and `Form` to the module.
void bindExports(pybind11::module_ &Native);
/// Adds `Dispatcher`, the base of `sbf.Kernel`.
void bindDispatcher(pybind11::module_ &Native);
/// Adds `run_batch`, `run_dense` and `run_groups`.
void bindBatches(pybind11::module_ &Native);

/// The arguments of a call in the order of the parameters, as borrowed
/// references. The call is given as in Python's vectorcall protocol.
llvm::SmallVector<PyObject *, 8> bindArguments(const Export &Kernel,
                                               PyObject *const *Given,
                                               size_t NumPositional,
                                               PyObject *Keywords);

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_EXPORT_H

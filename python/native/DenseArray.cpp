//===- DenseArray.cpp - NumPy's arrays of numbers -------------------------===//

#include "DenseArray.h"

namespace py = pybind11;
using namespace sbf::python;
using llvm::StringRef;

unsigned sbf::python::countWords(const Form &Number) {
  return Number.Size > sizeof(uint64_t) ? *Number.Size / sizeof(uint64_t) : 0;
}

std::string sbf::python::nameItems(const Form &Number) {
  if (Number.Kind == Form::Bool)
    return "bool";
  if (countWords(Number))
    return "uint64";
  return (Number.Kind == Form::Float ? "float"
          : Number.IsSigned          ? "int"
                                     : "uint") +
         std::to_string(8 * *Number.Size);
}

std::string sbf::python::nameItems(const Py_buffer &View) {
  StringRef Format = StringRef(View.format ? View.format : "B").ltrim("@=<");
  StringRef Order = Format.consume_front(">") ? "big-endian " : "";
  auto IsAmong = [&](StringRef Codes) {
    return Format.size() == 1 && Codes.contains(Format);
  };
  if (IsAmong("?"))
    return "bool";
  const char *Kind = IsAmong("BHILQN")   ? "uint"
                     : IsAmong("bhilqn") ? "int"
                     : IsAmong("efd")    ? "float"
                                         : nullptr;
  return Kind ? Order.str() + Kind + std::to_string(8 * View.itemsize)
              : "the format '" + Format.str() + "'";
}

bool DenseArray::canHold(const Form &Of) {
  return llvm::is_contained({Form::Bool, Form::Integer, Form::Float},
                            Of.Kind) &&
         Of.Name != "int";
}

py::object DenseArray::allocate(llvm::ArrayRef<Py_ssize_t> Shape,
                                const Form &Of) {
  py::list Axes;
  for (Py_ssize_t Extent : Shape)
    Axes.append(Extent);
  if (unsigned Words = countWords(Of))
    Axes.append(Words);
  // Whoever has an array has imported NumPy.
  return py::handle(PyImport_GetModuleDict())["numpy"].attr("empty")(
      Axes, nameItems(Of));
}

bool DenseArray::open(py::handle Value, const Form &Of) {
  if (StringRef(Py_TYPE(Value.ptr())->tp_name) != "numpy.ndarray")
    return false;
  if (PyObject_GetBuffer(Value.ptr(), &View,
                         PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return false;
  }
  Shape = {View.shape, size_t(View.ndim)};
  if (unsigned Words = countWords(Of)) {
    if (Shape.empty() || Shape.back() != Words)
      return false;
    Shape = Shape.drop_back();
  }
  return nameItems(View) == nameItems(Of);
}

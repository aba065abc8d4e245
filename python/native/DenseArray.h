//===- DenseArray.h - NumPy's arrays of numbers -----------------*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_DENSEARRAY_H
#define SBF_PYTHON_NATIVE_DENSEARRAY_H

#include "Export.h"

namespace sbf::python {

/// The length of the last axis for a wide integer, and else 0.
unsigned countWords(const Form &Number);

/// A dtype as NumPy spells it.
std::string nameItems(const Form &Number);
std::string nameItems(const Py_buffer &View);

/// The memory of a contiguous array, which cannot move while this lives.
class DenseArray {
public:
  DenseArray() = default;
  DenseArray(const DenseArray &) = delete;
  ~DenseArray() { PyBuffer_Release(&View); }

  static bool canHold(const Form &Of);
  static pybind11::object allocate(llvm::ArrayRef<Py_ssize_t> Shape,
                                   const Form &Of);
  /// Returns false if `Value` is anything but such an array of `Of`.
  bool open(pybind11::handle Value, const Form &Of);

  /// Without the axis of a wide integer's words.
  llvm::ArrayRef<Py_ssize_t> getShape() const { return Shape; }
  char *begin() const { return static_cast<char *>(View.buf); }
  char *end() const { return begin() + View.len; }
  bool isWritable() const { return !View.readonly; }
  bool overlaps(const DenseArray &Other) const {
    return begin() < Other.end() && Other.begin() < end();
  }

private:
  Py_buffer View = {};
  llvm::ArrayRef<Py_ssize_t> Shape;
};

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_DENSEARRAY_H

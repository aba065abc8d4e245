//===- Results.cpp - From a kernel's memory to Python's values ------------===//

#include "Arguments.h"

namespace py = pybind11;
using namespace sbf::python;

static py::object take(PyObject *New) {
  if (!New)
    throw py::error_already_set();
  return py::reinterpret_steal<py::object>(New);
}

template <typename Number>
static Number load(const char *&At) {
  Number Loaded;
  std::memcpy(&Loaded, std::exchange(At, At + sizeof(Loaded)), sizeof(Loaded));
  return Loaded;
}

static py::object readInteger(const Form &Of, const char *&At) {
  if (Of.Size == sizeof(uint64_t))
    return take(Of.IsSigned ? PyLong_FromLongLong(load<int64_t>(At))
                            : PyLong_FromUnsignedLongLong(load<uint64_t>(At)));
  return take(_PyLong_FromByteArray(
      reinterpret_cast<const uint8_t *>(std::exchange(At, At + *Of.Size)),
      *Of.Size, /*little_endian=*/true, Of.IsSigned));
}

static py::object readBytes(const Form &Of, const char *&At, size_t Length) {
  const char *Start = std::exchange(At, At + Length);
  if (Of.IsText)
    return take(PyUnicode_DecodeUTF8(Start, Py_ssize_t(Length), "replace"));
  py::object Bytes = py::bytes(Start, Length);
  return Of.IsPubkey ? py::module_::import("sbf.pubkey").attr("Pubkey")(Bytes)
                     : Bytes;
}

static bool isReplaced(const Form &Of) {
  bool IsChoice = Of.Kind == Form::Optional || Of.Kind == Form::Union;
  return Of.IsReplaced ||
         (IsChoice && llvm::any_of(Of.Parts, [](const auto &Each) {
            return isReplaced(*Each.Of);
          }));
}

/// Where the kernel may have put another list or struct, whoever holds the old
/// one must not see it change.
static py::object readPart(const Export &Kernel, const Form &Of,
                           const char *&At, py::handle Old) {
  if (!Old || !isReplaced(Of))
    return readValue(Kernel, Of, At, Old);
  py::object New = readValue(Kernel, Of, At);
  int IsSame = PyObject_RichCompareBool(New.ptr(), Old.ptr(), Py_EQ);
  PyErr_Clear();
  return IsSame > 0 ? py::reinterpret_borrow<py::object>(Old) : New;
}

static py::object getItem(py::handle Items, size_t Index) {
  if (!Items || !(PyList_Check(Items.ptr()) || PyTuple_Check(Items.ptr())) ||
      Index >= size_t(PySequence_Fast_GET_SIZE(Items.ptr())))
    return {};
  return py::reinterpret_borrow<py::object>(
      PySequence_Fast_GET_ITEM(Items.ptr(), Index));
}

static py::object makeRecord(const Export &Kernel, const Form &Of,
                             const py::tuple &Fields) {
  if (!Of.Class)
    return Fields;
  py::handle Class = Kernel.getClass(Of).Type;
  // A named tuple's own constructor may scale what it is given.
  return Of.Kind == Form::Tuple ? Class.attr("_make")(Fields) : Class(*Fields);
}

static py::object readRecord(const Export &Kernel, const Form &Of,
                             const char *&At, py::handle Old) {
  const char *Start = At;
  bool IsInPlace = Old && Of.Kind == Form::Struct &&
                   py::type::handle_of(Old).is(Kernel.getClass(Of).Type);
  py::tuple Fields(Of.Parts.size());
  for (auto [Position, Field] : llvm::enumerate(Of.Parts)) {
    if (Of.IsFixedSize)
      At = Start + Field.Offset;
    py::handle Name =
        IsInPlace ? Kernel.getClass(Of).Items[Position].ptr() : nullptr;
    py::object Before =
        IsInPlace ? py::getattr(Old, Name, nullptr) : getItem(Old, Position);
    py::object After = readPart(Kernel, *Field.Of, At, Before);
    if (IsInPlace)
      py::setattr(Old, Name, After);
    Fields[Position] = After;
  }
  if (Of.IsFixedSize)
    At = Start + *Of.Size;
  return IsInPlace ? py::reinterpret_borrow<py::object>(Old)
                   : makeRecord(Kernel, Of, Fields);
}

static py::object readList(const Export &Kernel, const Form &Of,
                           const char *&At, py::handle Old) {
  size_t Length = Of.Kind == Form::Array ? Of.Length : load<uint32_t>(At);
  if (Old && PyObject_CheckBuffer(Old.ptr())) {
    py::buffer_info Array = py::reinterpret_borrow<py::buffer>(Old).request(
        /*writable=*/true);
    Py_ssize_t Size = Length * *Of.Parts[0].Of->Size;
    if (Array.view()->len != Size)
      raise(PyExc_ValueError,
            Kernel.Types.Name + "() has changed the length of a " + Of.Name +
                ", which an array cannot follow; pass a list");
    if (PyBuffer_FromContiguous(Array.view(), std::exchange(At, At + Size),
                                Size, 'C') != 0)
      throw py::error_already_set();
    return py::reinterpret_borrow<py::object>(Old);
  }
  py::list Items(Length);
  for (size_t Index = 0; Index != Length; ++Index)
    Items[Index] = readPart(Kernel, *Of.Parts[0].Of, At, getItem(Old, Index));
  if (Of.Class)
    return Kernel.getClass(Of).Type(*Items);
  if (!Old || !PyList_Check(Old.ptr()))
    return Items;
  if (PyList_SetSlice(Old.ptr(), 0, PY_SSIZE_T_MAX, Items.ptr()) != 0)
    throw py::error_already_set();
  return py::reinterpret_borrow<py::object>(Old);
}

py::object sbf::python::readValue(const Export &Kernel, const Form &Of,
                                  const char *&At, py::handle Old) {
  switch (Of.Kind) {
  case Form::Bool:
    return py::bool_(load<uint8_t>(At) != 0);
  case Form::Integer:
  case Form::Address:
    return readInteger(Of, At);
  case Form::Float:
    return py::float_(Of.Size == sizeof(float) ? load<float>(At)
                                               : load<double>(At));
  case Form::Enum:
    return Kernel.getClass(Of).Items.at(load<uint8_t>(At));
  case Form::FixedBytes:
    return readBytes(Of, At, Of.Length);
  case Form::BoundedBytes:
    return readBytes(Of, At, load<uint32_t>(At));
  case Form::Tuple:
  case Form::Struct:
    return readRecord(Kernel, Of, At, Old);
  case Form::Array:
  case Form::Vector:
    return readList(Kernel, Of, At, Old);
  case Form::Optional:
    return load<uint8_t>(At) ? readValue(Kernel, *Of.Parts[0].Of, At, Old)
                             : py::none();
  case Form::Union:
    return readValue(Kernel, *Of.Parts.at(load<uint8_t>(At)).Of, At, Old);
  case Form::None:
  case Form::Span:
    return py::none();
  }
}

py::object Arguments::takeResult(const Form &Of) {
  if (Of.Kind == Form::None)
    return py::none();
  if (Of.Kind == Form::Tuple) {
    py::tuple Items(Of.Parts.size());
    for (auto [Position, Item] : llvm::enumerate(Of.Parts))
      Items[Position] = takeResult(*Item.Of);
    return makeRecord(Kernel, Of, Items);
  }
  const char *At = Slots[NextResult++];
  if (Of.Kind != Form::Span)
    return readValue(Kernel, Of, At);
  const char *Length = Slots[NextResult++];
  return readBytes(Of, At, load<size_t>(Length));
}

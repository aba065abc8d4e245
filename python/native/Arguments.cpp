//===- Arguments.cpp - Checks Python's values, and lays them out ----------===//
//
// Reading an attribute or an `__index__` may run any Python code, so a list's
// length is never trusted from one item to the next.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"

#include "DenseArray.h"
#include "Dialect/Kernel/IR/Exports.h"
#include "llvm/ADT/StringExtras.h"

namespace py = pybind11;
using namespace sbf::python;
using llvm::StringRef;
using llvm::Twine;

std::string Arguments::Path::str() const {
  if (!Parent)
    return Name.str();
  return Parent->str() +
         (Name.empty() ? "[" + std::to_string(Index) + "]" : "." + Name.str());
}

void Arguments::refuse(py::handle Class, const Path &At,
                       const Twine &Problem) const {
  PyErr_Clear();
  raise(Class, Kernel.Types.Name + "() argument '" + At.str() + "' " + Problem);
}

void Arguments::refuseType(const Form &Of, py::handle Value,
                           const Path &At) const {
  StringRef Given = Py_TYPE(Value.ptr())->tp_name;
  refuse(PyExc_TypeError, At,
         "must be " + Of.Name + ", not " + Given +
             (Given == "numpy.ndarray" && !At.Parent
                  ? "; for a batch, call " + Kernel.Types.Name + ".map(...)"
                  : ""));
}

void Arguments::refuseOverlap(const Owner &Other) const {
  if (!Other.IsChanged && !Current.IsChanged)
    return;
  raise(PyExc_ValueError,
        Kernel.Types.Name +
            (Other.Parameter == Current.Parameter
                 ? "() changes '" + Other.Parameter.str() +
                       "', which holds one list or struct twice"
                 : "() arguments '" + Other.Parameter.str() + "' and '" +
                       Current.Parameter.str() +
                       "' overlap, and it changes one") +
            "; pass a copy");
}

void Arguments::own(py::handle Value) {
  if (!Kernel.ChangesAny)
    return;
  Kept.push_back(py::reinterpret_borrow<py::object>(Value));
  if (auto [Known, IsNew] = Owners.try_emplace(Value.ptr(), Current); !IsNew)
    refuseOverlap(Known->second);
}

void Arguments::checkLength(const Form &Of, uint64_t Length,
                            const Path &At) const {
  bool IsExact = Of.Kind == Form::Array || Of.Kind == Form::FixedBytes;
  uint64_t Limit = Of.Kind == Form::Span ? kernel::MaxSize : Of.Length;
  if (IsExact ? Length == Limit : Length <= Limit)
    return;
  py::object Class = py::reinterpret_borrow<py::object>(PyExc_ValueError);
  if (!IsExact)
    Class = py::module_::import("sbf.errors").attr("CapacityError");
  refuse(Class, At,
         Twine("must have a length of ") + (IsExact ? "" : "at most ") +
             Twine(Limit) + ", not " + Twine(Length));
}

char *Arguments::extend(size_t Size) {
  if (Frame.empty())
    Frame.reserve(Inline.size());
  Frame.resize(Frame.size() + Size);
  return Frame.data() + Frame.size() - Size;
}

//===--- Scalars and bytes ------------------------------------------------===//

static bool isOfNumPy(py::handle Value, StringRef Kind) {
  StringRef Name = Py_TYPE(Value.ptr())->tp_name;
  return Name.consume_front("numpy.") && Name.starts_with(Kind);
}

void Arguments::writeInteger(const Form &Of, py::handle Value, const Path &At) {
  py::object Converted;
  if (!PyLong_Check(Value.ptr())) {
    Converted = py::reinterpret_steal<py::object>(PyNumber_Index(Value.ptr()));
    if (!Converted)
      refuseType(Of, Value, At);
    Value = Converted;
  }
  size_t Size = *Of.Size;
  char *To = extend(Size);
  int IsLarge = 0;
  int64_t Small = PyLong_AsLongLongAndOverflow(Value.ptr(), &IsLarge);
  bool Fits;
  if (IsLarge) {
    Fits = _PyLong_AsByteArray(reinterpret_cast<PyLongObject *>(Value.ptr()),
                               reinterpret_cast<uint8_t *>(To), Size,
                               /*little_endian=*/true, Of.IsSigned
#if PY_VERSION_HEX >= 0x030D0000
                               ,
                               /*with_exceptions=*/true
#endif
                               ) == 0;
  } else {
    Fits = Of.IsSigned ? llvm::isIntN(8 * Size, Small)
                       : Small >= 0 && llvm::isUIntN(8 * Size, Small);
    if (Small < 0)
      std::memset(To, -1, Size);
    std::memcpy(To, &Small, std::min(Size, sizeof(Small)));
  }
  if (Fits)
    return;
  PyErr_Clear();
  // Python refuses to print a very long number.
  auto Bits = Value.attr("bit_length")().cast<uint64_t>();
  refuse(PyExc_OverflowError, At,
         "does not fit " + Of.Name + ": " +
             (Bits > 1024 ? "it has " + std::to_string(Bits) + " bits"
                          : std::string(py::str(Value))));
}

void Arguments::writeFloat(const Form &Of, py::handle Value, const Path &At) {
  bool IsInteger = PyLong_Check(Value.ptr()) || isOfNumPy(Value, "int") ||
                   isOfNumPy(Value, "uint");
  if (!PyFloat_Check(Value.ptr()) && !IsInteger && !isOfNumPy(Value, "float"))
    refuseType(Of, Value, At);
  double Number = PyFloat_AsDouble(Value.ptr());
  if ((Number == -1 && PyErr_Occurred()) ||
      (IsInteger && !py::float_(Number).equal(
                        py::int_(py::reinterpret_borrow<py::object>(Value)))))
    refuse(PyExc_OverflowError, At,
           "is an integer that no float equals; convert it with float(...)");
  auto Single = float(Number);
  if (Of.Size == sizeof(Single))
    std::memcpy(extend(sizeof(Single)), &Single, sizeof(Single));
  else
    std::memcpy(extend(sizeof(Number)), &Number, sizeof(Number));
}

/// What it gives does not change until the call is over.
StringRef Arguments::viewBytes(const Form &Of, py::handle Value,
                               const Path &At) {
  Py_ssize_t Length = 0;
  const char *Data;
  if (Of.IsText) {
    if (!PyUnicode_Check(Value.ptr()))
      refuseType(Of, Value, At);
    Data = PyUnicode_AsUTF8AndSize(Value.ptr(), &Length);
    if (!Data)
      refuse(PyExc_ValueError, At, "cannot be encoded in UTF-8");
  } else {
    if (PyByteArray_Check(Value.ptr()) || PyMemoryView_Check(Value.ptr())) {
      PyObject *Copy = PyBytes_FromObject(Value.ptr());
      if (!Copy)
        refuse(PyExc_ValueError, At, "cannot be read");
      Value = Kept.emplace_back(py::reinterpret_steal<py::object>(Copy));
    }
    if (!PyBytes_Check(Value.ptr()))
      refuseType(Of, Value, At);
    Data = PyBytes_AS_STRING(Value.ptr());
    Length = PyBytes_GET_SIZE(Value.ptr());
  }
  checkLength(Of, Length, At);
  return {Data, size_t(Length)};
}

//===--- Arrays of NumPy and other buffers --------------------------------===//

static std::string printShape(llvm::ArrayRef<Py_ssize_t> Shape) {
  return "(" +
         llvm::join(
             llvm::map_range(Shape, [](auto N) { return llvm::itostr(N); }),
             ", ") +
         (Shape.size() == 1 ? ",)" : ")");
}

Py_buffer &Arguments::viewArray(const Form &Of, py::handle Value,
                                const Path &At) {
  llvm::SmallVector<Py_ssize_t> Shape;
  const Form *Item = &Of;
  for (; Item == &Of || Item->Kind == Form::Array; Item = Item->Parts[0].Of)
    Shape.push_back(Item->Length);
  if (!DenseArray::canHold(*Item))
    refuse(PyExc_TypeError, At, "must be a list of " + Of.Parts[0].Of->Name);
  // Its buffer shows the items that the mask hides.
  if (llvm::StringRef(Py_TYPE(Value.ptr())->tp_name) != "numpy.ndarray" &&
      py::hasattr(Value, "mask"))
    refuse(PyExc_TypeError, At, "must be a plain NumPy array, with no mask");
  if (unsigned Words = countWords(*Item))
    Shape.push_back(Words);
  std::string Items = nameItems(*Item);

  Buffer &New = Buffers.emplace_back();
  Py_buffer &View = New.View;
  if (PyObject_GetBuffer(Value.ptr(), &View, PyBUF_RECORDS_RO) != 0)
    refuse(PyExc_TypeError, At, "must have the dtype " + Items);
  if (nameItems(View) != Items)
    refuse(PyExc_TypeError, At,
           "must have the dtype " + Items + ", not " + nameItems(View));
  llvm::ArrayRef<Py_ssize_t> Given(View.shape, View.ndim);
  if (Of.Kind == Form::Vector && !Given.empty()) {
    checkLength(Of, Given.front(), At);
    Shape.front() = Given.front();
  }
  if (Given != llvm::ArrayRef(Shape) ||
      View.len != llvm::product_of(Shape, View.itemsize))
    refuse(PyExc_ValueError, At,
           "must have the shape " + printShape(Shape) + ", not " +
               printShape(Given));
  if (Current.IsChanged && View.readonly)
    refuse(PyExc_ValueError, At, "is read-only, and the kernel changes it");

  New.Holder = Current;
  New.Low = static_cast<const char *>(View.buf);
  New.High = New.Low + (View.strides ? View.itemsize : View.len);
  for (int Axis = 0; View.strides && View.len && Axis != View.ndim; ++Axis)
    (View.strides[Axis] < 0 ? New.Low : New.High) +=
        View.strides[Axis] * (View.shape[Axis] - 1);
  if (New.High - New.Low < View.len)
    refuseOverlap(Current);
  if (Kernel.ChangesAny)
    for (const Buffer &Other : llvm::drop_end(Buffers))
      if (Other.Low < New.High && New.Low < Other.High)
        refuseOverlap(Other.Holder);
  return View;
}

//===--- Groups -----------------------------------------------------------===//

void Arguments::checkTuple(const Form &Of, py::handle Value,
                           const Path &At) const {
  if (!PyTuple_Check(Value.ptr()) ||
      (Of.Class && !py::isinstance(Value, Kernel.getClass(Of).Type)))
    refuseType(Of, Value, At);
  if (size_t Length = PyTuple_GET_SIZE(Value.ptr()); Length != Of.Parts.size())
    refuse(PyExc_ValueError, At,
           "must have " + Twine(Of.Parts.size()) + " items, not " +
               Twine(Length));
}

void Arguments::writeRecord(const Form &Of, py::handle Value, const Path &At) {
  if (Of.Kind == Form::Tuple)
    checkTuple(Of, Value, At);
  else if (py::type::handle_of(Value).is(Kernel.getClass(Of).Type))
    own(Value);
  else
    refuseType(Of, Value, At);
  size_t Start = Frame.size();
  for (auto [Position, Field] : llvm::enumerate(Of.Parts)) {
    Path Inside{&At, Field.Name, Position};
    py::object Item =
        Of.Kind == Form::Tuple
            ? py::reinterpret_borrow<py::object>(
                  PyTuple_GET_ITEM(Value.ptr(), Position))
            : py::getattr(Value, Kernel.getClass(Of).Items[Position], nullptr);
    if (!Item)
      refuse(PyExc_TypeError, Inside, "is missing");
    if (Of.IsFixedSize)
      Frame.resize(Start + Field.Offset);
    write(*Field.Of, Item, Inside);
  }
  if (Of.IsFixedSize)
    Frame.resize(Start + *Of.Size);
}

void Arguments::writeList(const Form &Of, py::handle Value, const Path &At) {
  PyObject *Items = Value.ptr();
  auto WriteLength = [&](uint32_t Length) {
    if (Of.Kind == Form::Vector)
      std::memcpy(extend(sizeof(Length)), &Length, sizeof(Length));
  };
  if (PyObject_CheckBuffer(Items)) {
    Py_buffer &View = viewArray(Of, Value, At);
    WriteLength(View.shape[0]);
    if (PyBuffer_ToContiguous(extend(View.len), &View, View.len, 'C') != 0)
      throw py::error_already_set();
    return;
  }
  // Only a short vector has a class, and it is immutable.
  if (PyList_Check(Items) && !Of.Class)
    own(Value);
  else if (Of.Class ? !py::type::handle_of(Value).is(Kernel.getClass(Of).Type)
                    : !PyTuple_Check(Items) || Current.IsChanged)
    refuseType(Of, Value, At);
  Py_ssize_t Length = PySequence_Fast_GET_SIZE(Items);
  checkLength(Of, Length, At);
  WriteLength(Length);
  for (Py_ssize_t Index = 0; Index != Length; ++Index) {
    if (PySequence_Fast_GET_SIZE(Items) != Length)
      refuse(PyExc_RuntimeError, At, "changed its length while it was read");
    write(*Of.Parts[0].Of,
          py::reinterpret_borrow<py::object>(
              PySequence_Fast_GET_ITEM(Items, Index)),
          {&At, {}, size_t(Index)});
  }
}

void Arguments::write(const Form &Of, py::handle Value, const Path &At) {
  auto WriteTag = [&](const auto &Choices, auto IsChosen) {
    size_t Position = llvm::find_if(Choices, IsChosen) - Choices.begin();
    if (Position == Choices.size())
      refuseType(Of, Value, At);
    *extend(1) = char(Position);
    return Position;
  };
  switch (Of.Kind) {
  case Form::Bool:
    if (!PyBool_Check(Value.ptr()) && !isOfNumPy(Value, "bool"))
      refuseType(Of, Value, At);
    *extend(1) = char(PyObject_IsTrue(Value.ptr()) > 0);
    return;
  case Form::Integer:
    return writeInteger(Of, Value, At);
  case Form::Float:
    return writeFloat(Of, Value, At);
  case Form::Enum:
    WriteTag(Kernel.getClass(Of).Items,
             [&](const py::object &Member) { return Member.is(Value); });
    return;
  case Form::FixedBytes:
  case Form::BoundedBytes: {
    StringRef Bytes = viewBytes(Of, Value, At);
    if (uint32_t Length = Bytes.size(); Of.Kind == Form::BoundedBytes)
      std::memcpy(extend(sizeof(Length)), &Length, sizeof(Length));
    llvm::copy(Bytes, extend(Bytes.size()));
    return;
  }
  case Form::Tuple:
  case Form::Struct:
    return writeRecord(Of, Value, At);
  case Form::Array:
  case Form::Vector:
    return writeList(Of, Value, At);
  case Form::Optional:
    *extend(1) = char(!Value.is_none());
    if (!Value.is_none())
      write(*Of.Parts[0].Of, Value, At);
    return;
  case Form::Union: {
    size_t Position = WriteTag(Of.Parts, [&](const Form::Part &Variant) {
      return py::type::handle_of(Value).is(Kernel.getClass(*Variant.Of).Type);
    });
    return write(*Of.Parts[Position].Of, Value, At);
  }
  case Form::None:
  case Form::Span:
  case Form::Address:
    refuse(PyExc_TypeError, At,
           "is a raw address, which only a kernel can pass");
  }
}

//===--- Slots ------------------------------------------------------------===//

void Arguments::addAddress(char *Address) {
  ++NumFlat;
  addSlot();
  Slots.back() = Address;
}

void Arguments::add(const Form &Of, py::handle Value, const Path &At) {
  if (!At.Parent)
    Current.Parameter = At.Name;
  if (Of.Kind == Form::Tuple) {
    checkTuple(Of, Value, At);
    for (auto [Position, Item] : llvm::enumerate(Of.Parts))
      add(*Item.Of, PyTuple_GET_ITEM(Value.ptr(), Position),
          {&At, Item.Name, Position});
    return;
  }
  Current.IsChanged = Kernel.ChangesAny && Kernel.Types.Changes[NumFlat];
  if (Of.Kind == Form::Span) {
    StringRef Bytes = viewBytes(Of, Value, At);
    size_t Length = Bytes.size();
    SpanBytes = std::max<uint64_t>(SpanBytes, Length);
    addAddress(const_cast<char *>(Bytes.data()));
    addSlot();
    std::memcpy(extend(sizeof(Length)), &Length, sizeof(Length));
    return;
  }
  if (Of.Kind == Form::Array && PyObject_CheckBuffer(Value.ptr())) {
    Py_buffer &View = viewArray(Of, Value, At);
    if (PyBuffer_IsContiguous(&View, 'C'))
      return addAddress(static_cast<char *>(View.buf));
    Buffers.pop_back();
  }
  addAddress(nullptr);
  size_t Start = Frame.size();
  write(Of, Value, At);
  if (Current.IsChanged)
    Changes.push_back({&Of, Value, Slots.size() - 1});
  // A value whose size varies gets room for its largest.
  constexpr uint64_t WorthFilling = 16 << 10;
  if (Of.IsFixedSize || !Of.Size)
    return;
  if (Of.Size <= WorthFilling)
    return Frame.resize(Start + *Of.Size);
  Slots.back() = reserve(*Of.Size);
  std::copy(Frame.begin() + Start, Frame.end(), Slots.back());
  Frame.resize(Start);
}

/// Memory that is not touched, and so costs nothing until it is used.
char *Arguments::reserve(size_t Size) {
  PyObject *Space = PyBytes_FromStringAndSize(nullptr, Py_ssize_t(Size));
  if (!Space)
    throw py::error_already_set();
  Kept.push_back(py::reinterpret_steal<py::object>(Space));
  return PyBytes_AS_STRING(Space);
}

void Arguments::addResult(const Form &Of, uint64_t Constants) {
  NextResult = std::min(NextResult, Slots.size());
  if (Of.Kind == Form::Tuple) {
    for (const Form::Part &Item : Of.Parts)
      addResult(*Item.Of, Constants);
  } else if (Of.Kind == Form::Span) {
    // It is new, or a part of an argument or of a constant.
    size_t Room = std::max({kernel::HeapSize, SpanBytes, Constants});
    for (const frontend::Boundary::Parameter &Each : Kernel.Types.Parameters)
      Room = std::max<uint64_t>(Room, Each.Of->Size.value_or(Frame.size()));
    addAddress(reserve(Room));
    addSlot();
    std::memcpy(extend(sizeof(Room)), &Room, sizeof(Room));
  } else if (Of.Kind != Form::None) {
    addSlot();
    extend(*Of.Size);
  }
}

llvm::ArrayRef<char *> Arguments::getSlots() {
  for (auto [Slot, Offset] : llvm::zip(Slots, Offsets))
    if (!Slot)
      Slot = Frame.data() + Offset;
  return Slots;
}

void Arguments::writeBack() {
  for (auto [Of, Value, Slot] : Changes) {
    const char *At = Slots[Slot];
    readValue(Kernel, *Of, At, Value);
  }
}

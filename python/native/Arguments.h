//===- Arguments.h - Python's values, in a kernel's memory ------*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_ARGUMENTS_H
#define SBF_PYTHON_NATIVE_ARGUMENTS_H

#include "Export.h"
#include "llvm/ADT/DenseMap.h"

#include <list>
#include <memory_resource>

namespace sbf::python {

/// The slots of one call. What does not fit its type raises an error that names
/// it.
class Arguments {
public:
  /// Where a value lies among the arguments, for an error.
  struct Path {
    std::string str() const;

    const Path *Parent;
    /// Of a parameter or a field. If it is empty, `Index` counts.
    llvm::StringRef Name;
    size_t Index = 0;
  };

  explicit Arguments(const Export &Kernel) : Kernel(Kernel) {}

  /// Adds the slots of the next parameter, or of the next item of a tuple.
  void add(const Form &Of, pybind11::handle Value, const Path &At);
  /// Adds a slot for memory that the caller has checked.
  void addAddress(char *Address);
  /// Adds slots for a result. `Constants` bounds the bytes that the kernel has.
  void addResult(const Form &Of, uint64_t Constants);
  /// Nothing can be added after this.
  llvm::ArrayRef<char *> getSlots();

  /// Whether the kernel works on the memory of an array, and not on a copy.
  bool hasArrays() const { return !Buffers.empty(); }
  /// Lets the lists and structs that were passed show what the kernel did.
  void writeBack();
  pybind11::object takeResult(const Form &Of);

private:
  struct Changed {
    const Form *Of;
    pybind11::handle Value;
    size_t Slot;
  };
  /// A list, a struct or the memory of an array.
  struct Owner {
    llvm::StringRef Parameter;
    bool IsChanged;
  };
  struct Buffer {
    Buffer() = default;
    Buffer(const Buffer &) = delete;
    ~Buffer() { PyBuffer_Release(&View); }

    Py_buffer View = {};
    const char *Low = nullptr, *High = nullptr;
    Owner Holder;
  };

  char *extend(size_t Size);
  char *reserve(size_t Size);
  void addSlot() {
    Slots.push_back(nullptr);
    Offsets.push_back(Frame.size());
  }
  [[noreturn]] void refuse(pybind11::handle Class, const Path &At,
                           const llvm::Twine &Problem) const;
  [[noreturn]] void refuseType(const Form &Of, pybind11::handle Value,
                               const Path &At) const;
  void refuseOverlap(const Owner &Other) const;
  void own(pybind11::handle Value);
  void checkLength(const Form &Of, uint64_t Length, const Path &At) const;

  void write(const Form &Of, pybind11::handle Value, const Path &At);
  void writeInteger(const Form &Of, pybind11::handle Value, const Path &At);
  void writeFloat(const Form &Of, pybind11::handle Value, const Path &At);
  void writeRecord(const Form &Of, pybind11::handle Value, const Path &At);
  void writeList(const Form &Of, pybind11::handle Value, const Path &At);
  void checkTuple(const Form &Of, pybind11::handle Value, const Path &At) const;
  llvm::StringRef viewBytes(const Form &Of, pybind11::handle Value,
                            const Path &At);
  Py_buffer &viewArray(const Form &Of, pybind11::handle Value, const Path &At);

  const Export &Kernel;
  std::array<char, 512> Inline;
  std::pmr::monotonic_buffer_resource Memory{Inline.data(), Inline.size()};
  std::pmr::vector<char> Frame{&Memory};
  /// A slot that is null so far lies in the frame, at its offset.
  llvm::SmallVector<char *, 12> Slots;
  llvm::SmallVector<size_t, 12> Offsets;
  size_t NumFlat = 0, NextResult = SIZE_MAX;
  uint64_t SpanBytes = 0;
  Owner Current;
  llvm::SmallVector<Changed, 2> Changes;
  llvm::DenseMap<PyObject *, Owner> Owners;
  std::list<Buffer> Buffers;
  /// What must outlive the call.
  std::vector<pybind11::object> Kept;
};

/// The value at `At`, which moves past it. Lists, structs and arrays in `Old`,
/// if it is not null, are changed in place.
pybind11::object readValue(const Export &Kernel, const Form &Of,
                           const char *&At, pybind11::handle Old = {});

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_ARGUMENTS_H

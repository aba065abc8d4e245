//===- Dispatcher.cpp - What happens when Python calls a kernel -----------===//
//
// The base class of sbf.Kernel. It is written against Python's own C API, so
// that a call builds no tuple and runs no Python code.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "Worker.h"

#include <structmember.h>

namespace py = pybind11;
using namespace sbf::python;

namespace {

struct Dispatcher {
  PyObject Base;
  vectorcallfunc Call;
  /// The Python object of `Compiled`. Both are null until the first call.
  PyObject *Owner;
  const Code *Compiled;
};

} // namespace

/// Whether this thread runs kernels as plain Python.
static thread_local bool IsInterpreting;

llvm::SmallVector<PyObject *, 8>
sbf::python::bindArguments(const Export &Kernel, PyObject *const *Given,
                           size_t NumPositional, PyObject *Keywords) {
  const auto &Parameters = Kernel.Types.Parameters;
  auto Refuse = [&](const llvm::Twine &Problem) {
    raise(PyExc_TypeError, Kernel.Types.Name + "() " + Problem);
  };
  if (NumPositional > Parameters.size() ||
      (NumPositional && !Parameters[NumPositional - 1].ByPosition))
    Refuse("takes " +
           llvm::Twine(llvm::count_if(
               Parameters, [](const auto &Each) { return Each.ByPosition; })) +
           " by position, but " + llvm::Twine(NumPositional) + " were given");
  llvm::SmallVector<PyObject *, 8> Bound(Given, Given + NumPositional);
  if (!Keywords && NumPositional == Parameters.size())
    return Bound;

  Bound.resize(Parameters.size());
  for (Py_ssize_t Index = 0; Keywords && Index != PyTuple_GET_SIZE(Keywords);
       ++Index) {
    py::handle Name = PyTuple_GET_ITEM(Keywords, Index);
    auto Found = llvm::find_if(
        Kernel.Names, [&](const py::object &Own) { return Own.is(Name); });
    if (Found == Kernel.Names.end())
      Found = llvm::find_if(
          Kernel.Names, [&](const py::object &Own) { return Own.equal(Name); });
    size_t Position = Found - Kernel.Names.begin();
    if (Position == Parameters.size() || !Parameters[Position].ByName)
      Refuse("got an unexpected keyword argument " +
             std::string(py::repr(Name)));
    if (std::exchange(Bound[Position], Given[NumPositional + Index]))
      Refuse("got multiple values for argument '" + Parameters[Position].Name +
             "'");
  }
  for (auto [Argument, Default, Each] :
       llvm::zip(Bound, Kernel.Defaults, Parameters)) {
    if (!Argument && !Default)
      Refuse("is missing the argument '" + Each.Name + "'");
    if (!Argument)
      Argument = Default.ptr();
  }
  return Bound;
}

static py::object run(const Code &Compiled, llvm::ArrayRef<PyObject *> Bound) {
  const Export &Kernel = *Compiled.Kernel;
  Arguments Call(Kernel);
  for (auto [Each, Value] : llvm::zip(Kernel.Types.Parameters, Bound))
    Call.add(*Each.Of, Value, {nullptr, Each.Name});
  Call.addResult(*Kernel.Types.Result, Compiled.ObjectSize);

  char *const *Slots = Call.getSlots().data();
  uint32_t Error = 0;
  auto Job = [&] { Error = Compiled.Run(Slots, nullptr, 1); };
  if (!Worker::fitsHere(Compiled.StackSize)) {
    py::gil_scoped_release Unlocked;
    Worker Elsewhere(Compiled.StackSize, Job);
  } else if (Call.hasArrays()) {
    py::gil_scoped_release Unlocked;
    Job();
  } else {
    Job();
  }

  Call.writeBack();
  if (Error)
    Kernel.raiseError(Error);
  return Call.takeResult(*Kernel.Types.Result);
}

static PyObject *call(PyObject *Self, PyObject *const *Given, size_t Count,
                      PyObject *Keywords) {
  auto &State = *reinterpret_cast<Dispatcher *>(Self);
  try {
    if (IsInterpreting || !State.Compiled) {
      py::object Target =
          IsInterpreting ? py::none() : py::handle(Self).attr("_compile")();
      if (Target.is_none())
        return PyObject_Vectorcall(py::handle(Self).attr("_interpret").ptr(),
                                   Given, Count, Keywords);
      // Another thread may have been quicker, and be running its code.
      if (!State.Compiled) {
        State.Compiled = Target.cast<const Code *>();
        State.Owner = Target.release().ptr();
      }
    }
    return run(*State.Compiled,
               bindArguments(*State.Compiled->Kernel, Given,
                             PyVectorcall_NARGS(Count), Keywords))
        .release()
        .ptr();
  } catch (...) {
    py::detail::try_translate_exceptions();
    return nullptr;
  }
}

static PyObject *create(PyTypeObject *Class, PyObject *, PyObject *) {
  // Before Python 3.12, a class written in Python does not inherit this.
  if (Class->tp_call == PyVectorcall_Call)
    Class->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  PyObject *Self = Class->tp_alloc(Class, 0);
  if (Self)
    reinterpret_cast<Dispatcher *>(Self)->Call = call;
  return Self;
}

static void destroy(PyObject *Self) {
  PyTypeObject *Class = Py_TYPE(Self);
  Py_XDECREF(reinterpret_cast<Dispatcher *>(Self)->Owner);
  Class->tp_free(Self);
  Py_DECREF(Class);
}

void sbf::python::bindDispatcher(py::module_ &Native) {
  static PyMemberDef Members[] = {{"__vectorcalloffset__", T_PYSSIZET,
                                   offsetof(Dispatcher, Call), READONLY,
                                   nullptr},
                                  {}};
  static PyType_Slot Slots[] = {
      {Py_tp_new, reinterpret_cast<void *>(create)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
      {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
      {Py_tp_members, Members},
      {}};
  static PyType_Spec Description = {
      "sbf._native.Dispatcher", sizeof(Dispatcher), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL,
      Slots};
  Native.attr("Dispatcher") =
      py::reinterpret_steal<py::object>(PyType_FromSpec(&Description));
  Native.def("set_interpreting",
             [](bool Wanted) { return std::exchange(IsInterpreting, Wanted); });
}

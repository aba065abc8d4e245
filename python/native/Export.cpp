//===- Export.cpp - Translates a kernel, and loads its machine code -------===//

#include "Export.h"

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "Driver/Build.h"
#include "Frontend.h"
#include "Native/Native.h"
#include "Support/Files.h"

#include <pybind11/stl.h>

#include <mutex>
#include <pthread.h>

namespace py = pybind11;
using namespace sbf;
using namespace sbf::python;

void python::raise(py::handle Class, const llvm::Twine &Message) {
  py::set_error(Class, Message.str().c_str());
  throw py::error_already_set();
}

py::object Export::makeError(uint32_t Code) const {
  py::object Class;
  if (auto Own = Types.Errors.find(Code); Own != Types.Errors.end()) {
    Class = Classes[Own->second].Type;
  } else {
    std::string Name =
        kernel::stringifyBuiltinError(kernel::BuiltinError(Code)).str();
    py::object Builtins = py::module_::import("builtins");
    Class = py::hasattr(Builtins, Name.c_str())
                ? Builtins.attr(Name.c_str())
                : py::module_::import("sbf.errors").attr(Name.c_str());
  }
  return py::module_::import("sbf.jit").attr("make_error")(Class, Types.Name);
}

static BuildOptions getOptions() {
  BuildOptions Options;
  Options.Target = "host";
  return Options;
}

static std::shared_ptr<Export> translate(py::handle Source,
                                         const py::dict &Defaults) {
  auto Kernel = std::make_shared<Export>();
  Session Current;
  std::vector<py::object> Classes;
  mlir::OwningOpRef<mlir::ModuleOp> Module = buildKernelModule(
      Current, Source, getOptions(), Described{Kernel->Types, Classes});
  if (!Module)
    raiseDiagnostics(Current);
  Kernel->File = py::str(Source.attr("path"));
  Kernel->IR = print(*Module, /*WithLocations=*/true);
  Kernel->ChangesAny = llvm::is_contained(Kernel->Types.Changes, true);

  auto Intern = [](const std::string &Text) {
    return py::reinterpret_steal<py::object>(
        PyUnicode_InternFromString(Text.c_str()));
  };
  for (const py::object &Class : Classes)
    Kernel->Classes.push_back({Class, {}});
  for (const Form &Each : Kernel->Types.Forms) {
    if (!Each.Class)
      continue;
    Export::Class &Class = Kernel->Classes[*Each.Class];
    if (Each.Kind == Form::Enum)
      Class.Items = py::list(Class.Type).cast<std::vector<py::object>>();
    for (const Form::Part &Field : Each.Parts)
      Class.Items.push_back(Intern(Field.Name));
  }
  for (const frontend::Boundary::Parameter &Each : Kernel->Types.Parameters) {
    py::object Name = Kernel->Names.emplace_back(Intern(Each.Name));
    Kernel->Defaults.push_back(Defaults.contains(Name) ? Defaults[Name]
                                                       : py::object());
  }
  return Kernel;
}

static void printLog(const char *Text, uint32_t Length) {
  py::gil_scoped_acquire Held;
  try {
    py::print(py::bytes(Text, Length).attr("decode")("utf-8", "replace"));
  } catch (py::error_already_set &Failure) {
    Failure.discard_as_unraisable("a kernel's log");
  }
}

/// A fork waits for this, or its child could inherit LLVM's locks as held.
static std::mutex Compiling;

static mlir::LogicalResult loadInto(Code &Result, Session &Current,
                                    const BuildOptions &Options) {
  const Export &Kernel = *Result.Kernel;
  std::lock_guard<std::mutex> Held(Compiling);
  std::vector<BuildInput> Inputs(1);
  Inputs[0].Path = Kernel.File;
  Inputs[0].Module = Current.parse(Kernel.IR, Kernel.File);
  if (!Inputs[0].Module)
    return mlir::failure();
  llvm::SmallVector<llvm::StringRef> Objects;
  for (llvm::StringRef Path : Kernel.Inputs)
    if (Path.ends_with(".o"))
      Objects.push_back(Path);
    else
      Inputs.emplace_back().Path = Path;
  std::optional<BuildOutput> Output =
      build(Current, std::move(Inputs), Options);
  if (!Output)
    return mlir::failure();

  void *Address = nullptr;
  llvm::Error Failure =
      LoadedCode::load({Output->Contents, Kernel.File},
                       {{LogSymbol, reinterpret_cast<void *>(printLog)}})
          .moveInto(Result.Loaded);
  for (size_t Next = 0; Next < Objects.size() && !Failure; ++Next) {
    auto File = readFile(Objects[Next]);
    Failure = File ? Result.Loaded->add(**File) : File.takeError();
    if (Failure)
      Failure = llvm::createFileError(Objects[Next], std::move(Failure));
  }
  if (!Failure)
    Failure = Result.Loaded->find(ThunkSymbol).moveInto(Address);
  if (Failure)
    return mlir::emitError(
        mlir::FileLineColLoc::get(&Current.getContext(), Kernel.File, 1, 1),
        "cannot load '" + Kernel.Types.Name +
            "': " + toString(std::move(Failure)));
  Result.Run = reinterpret_cast<Thunk *>(Address);
  Result.StackSize = Output->StackSize;
  Result.ObjectSize = Output->Contents.size();
  return mlir::success();
}

using SlotList =
    std::vector<std::pair<std::optional<int64_t>, std::optional<uint64_t>>>;

static std::unique_ptr<Code> load(std::shared_ptr<Export> Kernel,
                                  const std::optional<SlotList> &Batch) {
  BuildOptions Options = getOptions();
  Options.Emit = "obj";
  ThunkOptions &Wanted = Options.Thunk.emplace();
  Wanted.Export = Kernel->Types.Symbol;
  if (Batch) {
    Wanted.Batch.emplace();
    for (auto [Stride, ResultSize] : *Batch)
      Wanted.Batch->push_back({Stride, ResultSize});
  }
  auto Result = std::make_unique<Code>();
  Result->Kernel = std::move(Kernel);
  Session Current;
  bool IsLoaded;
  {
    py::gil_scoped_release Unlocked;
    IsLoaded = succeeded(loadInto(*Result, Current, Options));
  }
  if (!IsLoaded)
    raiseDiagnostics(Current);
  return Result;
}

static py::list bind(const Export &Kernel, const py::args &Positional,
                     const py::kwargs &Named) {
  llvm::SmallVector<PyObject *> Given;
  for (py::handle Argument : Positional)
    Given.push_back(Argument.ptr());
  for (auto [Name, Argument] : Named)
    Given.push_back(Argument.ptr());
  py::list Bound;
  for (PyObject *Argument : bindArguments(
           Kernel, Given.data(), Positional.size(), py::tuple(Named).ptr()))
    Bound.append(py::handle(Argument));
  return Bound;
}

static void bindForms(py::module_ &Native) {
  py::class_<Form>(Native, "Form")
      .def_property_readonly("kind",
                             [](const Form &Of) {
                               switch (Of.Kind) {
#define KIND(Name)                                                             \
  case Form::Name:                                                             \
    return #Name;
                                 SBF_FORM_KINDS(KIND)
#undef KIND
                               }
                             })
      .def_readonly("name", &Form::Name)
      .def_readonly("size", &Form::Size)
      .def_readonly("is_fixed_size", &Form::IsFixedSize)
      .def_readonly("is_signed", &Form::IsSigned)
      .def_readonly("length", &Form::Length)
      .def_readonly("parts", &Form::Parts);
  py::class_<Form::Part>(Native, "Part")
      .def_readonly("form", &Form::Part::Of)
      .def_readonly("name", &Form::Part::Name)
      .def_readonly("offset", &Form::Part::Offset);
  using Parameter = frontend::Boundary::Parameter;
  py::class_<Parameter>(Native, "Parameter")
      .def_readonly("name", &Parameter::Name)
      .def_readonly("form", &Parameter::Of);
}

void python::bindExports(py::module_ &Native) {
  auto Unlock = [] { Compiling.unlock(); };
  pthread_atfork([] { Compiling.lock(); }, Unlock, Unlock);

  bindForms(Native);
  py::class_<Code> Opaque(Native, "Code");
  auto Field = [](auto Member) {
    return [Member](const Export &Kernel) -> const auto & {
      return Kernel.Types.*Member;
    };
  };
  using frontend::Boundary;
  py::class_<Export, std::shared_ptr<Export>>(Native, "Export")
      .def(py::init(&translate))
      .def_readwrite("inputs", &Export::Inputs)
      .def("load", load)
      .def("bind", ::bind)
      .def_property_readonly("name", Field(&Boundary::Name))
      .def_property_readonly("parameters", Field(&Boundary::Parameters))
      .def_property_readonly("result", Field(&Boundary::Result))
      .def_property_readonly("changes", Field(&Boundary::Changes));
}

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

void Export::raiseError(uint32_t Code) const {
  py::object Raised = makeError(Code);
  py::set_error(py::type::handle_of(Raised), Raised);
  throw py::error_already_set();
}

namespace {

/// A session that may have been used before, as making one costs a third of a
/// small kernel's time. The GIL is held at its start and at its end.
class SessionOnLoan {
public:
  SessionOnLoan() : Own(std::exchange(Idle, nullptr)) {
    if (!Own)
      Own = std::make_unique<Session>();
  }
  Session &get() { return *Own; }

  /// For a job that has succeeded. A context never frees its attributes.
  void giveBack() {
    constexpr unsigned MaxUses = 64;
    static unsigned Uses = 0;
    Own->takeDiagnostics();
    if (!Idle && ++Uses % MaxUses)
      Idle = Own.release();
  }

private:
  /// Never destroyed, since LLVM may have gone before it as the process ends.
  static inline Session *Idle = nullptr;
  std::unique_ptr<Session> Own;
};

} // namespace

static BuildOptions getOptions() {
  BuildOptions Options;
  Options.Target = "host";
  return Options;
}

static std::shared_ptr<Export> translate(py::handle Source,
                                         const py::dict &Defaults) {
  auto Kernel = std::make_shared<Export>();
  SessionOnLoan Loan;
  Session &Current = Loan.get();
  std::vector<py::object> Classes;
  mlir::OwningOpRef<mlir::ModuleOp> Module = buildKernelModule(
      Current, Source, getOptions(), Described{Kernel->Types, Classes});
  if (!Module)
    raiseDiagnostics(Current);
  Kernel->File = py::str(Source.attr("path"));
  Kernel->IR = print(*Module, /*WithLocations=*/true);
  Module = nullptr;
  Loan.giveBack();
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

using SlotList =
    std::vector<std::pair<std::optional<int64_t>, std::optional<uint64_t>>>;

static ThunkOptions getThunk(const Export &Kernel,
                             const std::optional<SlotList> &Batch) {
  ThunkOptions Wanted = {Kernel.Types.Symbol, std::nullopt};
  if (Batch) {
    Wanted.Batch.emplace();
    for (auto [Stride, ResultSize] : *Batch)
      Wanted.Batch->push_back({Stride, ResultSize});
  }
  return Wanted;
}

/// Whether an input stays an object of its own.
static bool isObject(llvm::StringRef Path) {
  return Path.ends_with(".o") || Path.ends_with(".s");
}

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readObject(llvm::StringRef Path) {
  if (!Path.ends_with(".s"))
    return readFile(Path);
  SessionOnLoan Loan;
  Session &Current = Loan.get();
  BuildOptions Options = getOptions();
  Options.Emit = "obj";
  std::vector<BuildInput> Inputs(1);
  Inputs[0].Path = Path;
  std::optional<BuildOutput> Output =
      build(Current, std::move(Inputs), Options);
  if (!Output)
    raiseDiagnostics(Current);
  return llvm::MemoryBuffer::getMemBufferCopy(Output->Contents, Path);
}

/// The caller does not hold the GIL.
static std::optional<BuildOutput> compile(Session &Current,
                                          const Export &Kernel,
                                          const ThunkOptions &Wanted,
                                          const std::string &Stage) {
  std::lock_guard<std::mutex> Held(Compiling);
  BuildOptions Options = getOptions();
  Options.Thunk = Wanted;
  Options.Emit = Stage;
  std::vector<BuildInput> Inputs(1);
  Inputs[0].Path = Kernel.File;
  Inputs[0].Module = Current.parse(Kernel.IR, Kernel.File);
  if (!Inputs[0].Module)
    return std::nullopt;
  for (llvm::StringRef Path :
       llvm::make_filter_range(Kernel.Inputs, std::not_fn(isObject)))
    Inputs.emplace_back().Path = Path;
  return build(Current, std::move(Inputs), Options);
}

static BuildOutput compileOrRaise(const Export &Kernel,
                                  const ThunkOptions &Wanted,
                                  const std::string &Stage) {
  SessionOnLoan Loan;
  Session &Current = Loan.get();
  std::optional<BuildOutput> Output;
  {
    py::gil_scoped_release Unlocked;
    Output = compile(Current, Kernel, Wanted, Stage);
  }
  if (!Output)
    raiseDiagnostics(Current);
  Loan.giveBack();
  return std::move(*Output);
}

/// Holding the GIL keeps a fork from coming between ORC's steps.
static std::unique_ptr<Code> load(std::shared_ptr<Export> Kernel,
                                  const ThunkOptions &Wanted) {
  BuildOutput Object = compileOrRaise(*Kernel, Wanted, "obj");
  auto Result = std::make_unique<Code>();
  void *Address = nullptr;
  llvm::Error Failure =
      LoadedCode::load({Object.Contents, Kernel->File},
                       {{LogSymbol, reinterpret_cast<void *>(printLog)}})
          .moveInto(Result->Loaded);
  for (llvm::StringRef Path :
       llvm::make_filter_range(Kernel->Inputs, isObject)) {
    if (Failure)
      break;
    auto File = readObject(Path);
    Failure = File ? Result->Loaded->add(**File) : File.takeError();
    if (Failure)
      Failure = llvm::createFileError(Path, std::move(Failure));
  }
  if (!Failure)
    Failure = Result->Loaded->find(ThunkSymbol).moveInto(Address);
  if (Failure)
    raise(py::module_::import("sbf.diagnostics").attr("CompileError"),
          Kernel->File + ":1:1: error: cannot load '" + Kernel->Types.Name +
              "': " + toString(std::move(Failure)));
  Result->Kernel = std::move(Kernel);
  Result->Run = reinterpret_cast<Thunk *>(Address);
  Result->StackSize = Object.StackSize;
  Result->ObjectSize = Object.Contents.size();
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
      .def("load",
           [](const std::shared_ptr<Export> &Kernel,
              const std::optional<SlotList> &Batch) {
             return load(Kernel, getThunk(*Kernel, Batch));
           })
      .def("load_group",
           [](const std::shared_ptr<Export> &Kernel) {
             return load(Kernel, {Kernel->Types.GroupSymbol, std::nullopt});
           })
      .def("emit",
           [](const Export &Kernel, const std::optional<SlotList> &Batch,
              const std::string &Stage) {
             return compileOrRaise(Kernel, getThunk(Kernel, Batch), Stage)
                 .Contents;
           })
      .def("bind", ::bind)
      .def_property_readonly("name", Field(&Boundary::Name))
      .def_property_readonly("parameters", Field(&Boundary::Parameters))
      .def_property_readonly("result", Field(&Boundary::Result))
      .def_property_readonly("changes", Field(&Boundary::Changes));
}

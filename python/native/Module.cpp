//===- Module.cpp - The extension module sbf._native ----------------------===//

#include "Dialect/SBF/IR/SBFOps.h"
#include "Driver/Build.h"
#include "Driver/Plugins.h"
#include "Export.h"
#include "Frontend.h"
#include "Inspect.h"
#include "RuleCheck.h"
#include "Support/Files.h"
#include "llvm/Config/llvm-config.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;
using namespace sbf;

namespace {

/// An MLIR module with the session that it lives in.
class Module {
public:
  Module(const std::string &Text, const std::string &Name)
      : Name(Name), IR(Current.parse(Text, Name)) {
    if (!IR)
      python::raiseDiagnostics(Current);
  }

  /// A pipeline that fails leaves the module as it was.
  void run(const std::string &Pipeline) {
    auto Transform = [&] {
      mlir::OwningOpRef<mlir::ModuleOp> Copy = IR->clone();
      if (failed(Current.run(*Copy, Pipeline)))
        return mlir::failure();
      IR = std::move(Copy);
      return mlir::success();
    };
    if (failed(Current.guard(Transform, Name)))
      python::raiseDiagnostics(Current);
    Current.takeDiagnostics();
  }

  std::string getText(bool WithLocations) { return print(*IR, WithLocations); }

  std::vector<std::string> getOperationNames() {
    std::vector<std::string> Names;
    IR->getBody()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *Op) {
      Names.push_back(Op->getName().getStringRef().str());
    });
    return Names;
  }

private:
  Session Current;
  std::string Name;
  mlir::OwningOpRef<mlir::ModuleOp> IR;
};

/// An input is a path, with either nothing, a loaded Python source, MLIR text,
/// or the bytes of a Rust library.
py::tuple
buildInputs(const std::vector<std::pair<std::string, py::object>> &Sources,
            const BuildOptions &Options) {
  Session Current;
  std::vector<BuildInput> Inputs;
  for (const auto &[Path, Source] : Sources) {
    BuildInput &Input = Inputs.emplace_back();
    Input.Path = Path;
    if (Source.is_none())
      continue;
    if (py::isinstance<py::bytes>(Source)) {
      Input.RustLibrary = Source.cast<std::string_view>();
      continue;
    }
    Input.Module = py::isinstance<py::str>(Source)
                       ? Current.parse(Source.cast<std::string>(), Path)
                       : python::buildKernelModule(Current, Source, Options);
    if (!Input.Module)
      python::raiseDiagnostics(Current);
  }
  std::optional<BuildOutput> Output;
  {
    py::gil_scoped_release Unlocked;
    Output = build(Current, std::move(Inputs), Options);
  }
  if (!Output)
    python::raiseDiagnostics(Current);
  py::list Files, Counters;
  for (const std::string &Path : Output->Sources)
    Files.append(py::bytes(Path));
  for (const auto &[Key, Path, Line] : Output->Counters)
    Counters.append(py::make_tuple(Key, py::bytes(Path), Line));
  return py::make_tuple(
      Files, Counters, py::bytes(Output->Contents), Output->Interface,
      Output->IDL, py::bytes(Current.takeDiagnostics()),
      py::bytes(Output->DebugFile), py::bytes(Output->JavaScript),
      py::bytes(Output->TypeScript));
}

/// Gives what went wrong, or nothing.
py::bytes writeOutputs(const std::vector<OutputFile> &Files) {
  return toString(writeFiles(Files));
}

void addPlugin(const std::string &Path) {
  Session Current;
  if (failed(loadPlugin(Current.getContext(), Path)))
    python::raiseDiagnostics(Current);
}

} // namespace

PYBIND11_MODULE(_native, Native) {
  Native.attr("version") = SBF_VERSION;
  Native.attr("llvm_version") = LLVM_VERSION_STRING;
  Native.attr("counter_marker") = CounterMarker;
  Native.attr("stages") = std::vector<std::string_view>(getStageNames().begin(),
                                                        getStageNames().end());
  Native.def("build", buildInputs);
  Native.def("write_files", writeOutputs);
  Native.def("load_plugin", addPlugin);
  python::bindExports(Native);
  python::bindDispatcher(Native);
  python::bindBatches(Native);
  python::bindInspection(Native);
  python::bindRuleCheck(Native);

  py::class_<BuildOptions>(Native, "BuildOptions")
      .def(py::init())
      .def_readwrite("target", &BuildOptions::Target)
      .def_readwrite("triple", &BuildOptions::Triple)
      .def_readwrite("arch", &BuildOptions::Arch)
      .def_readwrite("opt", &BuildOptions::Level)
      .def_readwrite("emit", &BuildOptions::Emit)
      .def_readwrite("debug", &BuildOptions::Debug)
      .def_readwrite("coverage", &BuildOptions::Coverage)
      .def_readwrite("log_errors", &BuildOptions::LogErrors)
      .def_readwrite("include_dirs", &BuildOptions::IncludeDirs)
      .def_readwrite("defines", &BuildOptions::Defines)
      .def_readwrite("libraries", &BuildOptions::Libraries)
      .def_readwrite("trace_rules", &BuildOptions::TraceRules)
      .def_readwrite("rules", &BuildOptions::Rules);

  py::class_<Module>(Native, "Module")
      .def(py::init<const std::string &, const std::string &>())
      .def("run", &Module::run)
      .def("text", &Module::getText)
      .def("operation_names", &Module::getOperationNames);
}

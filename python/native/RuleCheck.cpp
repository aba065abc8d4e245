//===- RuleCheck.cpp - Hands a rule's instances to Python -----------------===//

#include "RuleCheck.h"

#include "RuleCheck/RuleCheck.h"

#include <pybind11/stl.h>

namespace py = pybind11;
using namespace sbf;

namespace {

/// A method gives None where it has failed, and `takeDiagnostics` says why. The
/// check goes on after an error, so none is raised.
class Checker {
public:
  std::optional<std::vector<std::string>> load(const std::string &File) {
    Checked = File;
    if (!guard([&] {
          return bool(Own = check::RuleChecker::create(Current, File));
        }))
      return std::nullopt;
    return Own->getRuleNames();
  }

  void findStuckOps() {
    guard([&] { return succeeded(Own->findStuckOps()); });
  }

  std::optional<std::string> examine(const std::string &Rule, unsigned Limit) {
    std::optional<std::string> Text;
    guard([&] {
      llvm::json::Value Report = Own->examine(Rule, Limit);
      llvm::raw_string_ostream(Text.emplace()) << Report;
      return true;
    });
    return Text;
  }

  std::optional<py::bytes> buildProgram(unsigned Number) {
    std::optional<std::string> Program;
    guard([&] { return (Program = Own->buildProgram(Number)).has_value(); });
    return Program;
  }

  std::optional<py::bytes> runOnHost(unsigned Instance, std::string Records) {
    if (!guard([&] {
          return succeeded(
              Own->runOnHost(Instance, {Records.data(), Records.size()}));
        }))
      return std::nullopt;
    return Records;
  }

  py::bytes takeDiagnostics() { return Current.takeDiagnostics(); }

private:
  bool guard(llvm::function_ref<bool()> Job) {
    return succeeded(
        Current.guard([&] { return mlir::success(Job()); }, Checked));
  }

  Session Current;
  std::string Checked;
  std::unique_ptr<check::RuleChecker> Own;
};

} // namespace

void python::bindRuleCheck(py::module_ &Native) {
  py::class_<Checker>(Native, "RuleChecker")
      .def(py::init())
      .def("load", &Checker::load)
      .def("find_stuck_ops", &Checker::findStuckOps)
      .def("examine", &Checker::examine)
      .def("build_program", &Checker::buildProgram)
      .def("run_on_host", &Checker::runOnHost)
      .def("take_diagnostics", &Checker::takeDiagnostics);
}

//===- Inspect.cpp - Bindings of the tools that read programs -------------===//

#include "Inspect.h"

#include "Inspect/Inspect.h"
#include "Platform/Syscalls.h"

#include <pybind11/stl.h>

namespace py = pybind11;
using std::string_view;

template <typename T>
static T take(llvm::Expected<T> Outcome) {
  if (!Outcome)
    throw py::value_error(llvm::json::fixUTF8(toString(Outcome.takeError())));
  return std::move(*Outcome);
}

static py::list findFrames(string_view File, string_view Debug,
                           const std::vector<uint64_t> &Addresses) {
  py::list Chains;
  for (const auto &Frames : take(sbf::findSources(File, Debug, Addresses))) {
    py::list Chain;
    for (const sbf::SourceFrame &Frame : Frames)
      Chain.append(py::make_tuple(py::bytes(Frame.Function),
                                  py::bytes(Frame.File), Frame.Line,
                                  Frame.Column));
    Chains.append(Chain);
  }
  return Chains;
}

void sbf::python::bindInspection(py::module_ &Native) {
  Native.def("disassemble", [](string_view File, string_view Debug) {
    return take(disassemble(File, Debug));
  });
  Native.def("describe", [](string_view File, string_view Debug) {
    std::string Text;
    llvm::raw_string_ostream(Text) << take(describeFile(File, Debug));
    return Text;
  });
  Native.def("convert", [](string_view File, unsigned Machine) {
    return py::bytes(take(convertMachine(File, Machine)));
  });
  Native.def("add_probes", [](string_view File, string_view Debug,
                              uint32_t Marker, bool AtFaults) {
    ProbedProgram Probed = take(addProbes(File, Debug, Marker, AtFaults));
    return py::make_tuple(py::bytes(Probed.File), Probed.Cost,
                          Probed.CostAfterLog, Probed.Entry,
                          Probed.Instructions);
  });
  Native.def("hash_name",
             [](string_view Name) { return hashSymbolName(Name); });
  Native.def("find_sources", findFrames);
}

//===- Inspect.cpp - Bindings of the tools that read programs -------------===//

#include "Inspect.h"

#include "Inspect/Inspect.h"
#include "Platform/Syscalls.h"

namespace py = pybind11;
using std::string_view;

template <typename T>
static T take(llvm::Expected<T> Outcome) {
  if (!Outcome)
    throw py::value_error(llvm::json::fixUTF8(toString(Outcome.takeError())));
  return std::move(*Outcome);
}

static py::list findFrames(string_view File, string_view Debug,
                           const py::list &Addresses) {
  std::vector<uint64_t> Numbers;
  for (py::handle Address : Addresses)
    Numbers.push_back(Address.cast<uint64_t>());
  py::list Chain;
  for (const auto &Frames : take(sbf::findSources(File, Debug, Numbers)))
    for (const sbf::SourceFrame &Frame : Frames)
      Chain.append(py::make_tuple(py::bytes(Frame.Function),
                                  py::bytes(Frame.File), Frame.Line,
                                  Frame.Column));
  return Chain;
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
  Native.def("add_probes", [](string_view File, uint32_t Marker) {
    ProbedProgram Probed = take(addProbes(File, Marker));
    return py::make_tuple(py::bytes(Probed.File), Probed.InstructionsPerProbe);
  });
  Native.def("hash_name",
             [](string_view Name) { return hashSymbolName(Name); });
  Native.def("find_sources", findFrames);
}

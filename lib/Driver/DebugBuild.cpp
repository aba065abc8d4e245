//===- DebugBuild.cpp - A side file that changes no byte ------------------===//
//
// No pass should let debug information sway it, but nothing enforces that in
// LLVM or here. So the program is built without any, and a side file counts
// only if the build that made it gave the same bytes.
//
//===----------------------------------------------------------------------===//

#include "DebugBuild.h"

#include "Diagnostics.h"
#include "Dialect/Kernel/IR/KernelOps.h"

using namespace mlir;
using namespace sbf;

static std::vector<BuildInput> copyInputs(ArrayRef<BuildInput> Inputs,
                                          bool WithVariables) {
  std::vector<BuildInput> Copies;
  for (const BuildInput &Input : Inputs) {
    BuildInput &Copy = Copies.emplace_back();
    Copy.Path = Input.Path;
    Copy.RustLibrary = Input.RustLibrary;
    if (!Input.Module)
      continue;
    Copy.Module = Input.Module.get().clone();
    if (!WithVariables)
      Copy.Module->walk([](kernel::AssignedOp Note) { Note.erase(); });
  }
  return Copies;
}

std::optional<BuildOutput> sbf::buildWithDebugFile(Session &Current,
                                                   ArrayRef<BuildInput> Inputs,
                                                   BuildOptions Options,
                                                   BuildFunction Build) {
  Options.Debug = false;
  std::optional<BuildOutput> Plain = Build(copyInputs(Inputs, false), Options);
  if (!Plain)
    return std::nullopt;

  // The other builds could only repeat its warnings.
  std::string Warnings = Current.takeDiagnostics();
  Options.Debug = true;
  for (bool WithVariables : {true, false}) {
    Options.DebugVariables = WithVariables;
    std::optional<BuildOutput> Described =
        Build(copyInputs(Inputs, WithVariables), Options);
    if (Described && Described->Contents == Plain->Contents) {
      Plain->DebugFile = std::move(Described->DebugFile);
      break;
    }
  }
  Current.takeDiagnostics();
  Current.getLog().append(Warnings);
  if (Plain->DebugFile.empty() || !Options.DebugVariables)
    emitWarning(UnknownLoc::get(&Current.getContext()))
        << (Plain->DebugFile.empty() ? "there is no debug file"
                                     : "the debug file has no variables")
        << ", because with more the program would not be the same";
  return Plain;
}

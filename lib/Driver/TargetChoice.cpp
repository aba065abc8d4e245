//===- TargetChoice.cpp - What `--target` and `--triple` mean -------------===//

#include "Diagnostics.h"
#include "Driver/Build.h"
#include "Native/Native.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace sbf;

static Expected<std::string> chooseTriple(const BuildOptions &Options) {
  StringRef Target = Options.Target;
  bool IsTriple = Target.contains('-');
  if (!IsTriple && !is_contained({"sbf", "host", "wasm32"}, Target))
    return createStringError("unknown target '" + Target +
                             "'; choose sbf, host, wasm32 or a triple");
  if (!Options.Triple.empty() && Target != "host")
    return createStringError("a triple goes with '--target host'");
  if (Target == "sbf")
    return "";
  if (!Options.Arch.empty())
    return createStringError("'--arch' is a version of SBF; for the host, "
                             "choose a triple");
  if (Target == "wasm32")
    return "wasm32-unknown-unknown";
  StringRef Given = IsTriple ? Target : StringRef(Options.Triple);
  Triple Chosen(Given.empty() ? sys::getProcessTriple()
                              : Triple::normalize(Given));
  if (Error Failure = checkNativeTriple(Chosen))
    return Failure;
  return Chosen.str();
}

std::optional<Triple> sbf::getTriple(Session &Current,
                                     const BuildOptions &Options) {
  Expected<std::string> Chosen = chooseTriple(Options);
  if (Chosen)
    return Triple(*Chosen);
  (void)emitFileError(Current.getContext(), "", toString(Chosen.takeError()));
  return std::nullopt;
}

//===- Review.cpp - Leaves notes for an audit -----------------------------===//
//
// The library is built from the unchecked layer too, but answers for its own
// uses. So only the author's become a `kernel.unchecked`.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

void FunctionBuilder::noteUnchecked(const llvm::Twine &What) {
  if (!Current->IsLibrary && isReachable())
    create<kernel::UncheckedOp>(What.str());
}

void FunctionBuilder::noteIfUnchecked(const Callee &Called) {
  if (!Called.IsLibrary)
    return;
  const Object &Function = *Called.Function;
  llvm::StringRef Home = Function.getAttribute("__module__")->Data;
  llvm::StringRef Name = Function.getAttribute("__name__")->Data;
  std::string Path =
      (Home.drop_front(strlen("sbf.")) + "." + Function.Name).str();
  // What is private to the library relies on its caller's checks.
  if (llvm::StringRef(Path).contains("unchecked") ||
      (Name.starts_with("_") && !Name.ends_with("__")) || Path == "cpi.call")
    noteUnchecked(Called.Class && !Home.contains("unchecked") ? Function.Name
                                                              : Path);
}

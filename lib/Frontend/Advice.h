//===- Advice.h - What to write for a name from elsewhere -------*- C++ -*-===//
//
// The tables are in sbf/advice.py, since a failed import needs them too.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_FRONTEND_ADVICE_H
#define SBF_LIB_FRONTEND_ADVICE_H

#include "ModuleBuilder.h"

namespace sbf::frontend {

/// The end of a message about `Name`, from its semicolon on. `Table` is
/// "advice.on_name" or "advice.on_member".
inline std::string advise(const ModuleBuilder &Module, llvm::StringRef Table,
                          llvm::StringRef Name, const llvm::Twine &Otherwise) {
  const Object *LookUp = Module.findInLibrary(Table);
  std::string Advice = LookUp ? LookUp->call({Name}).Data : "";
  return Advice.empty() ? Otherwise.str() : Advice;
}

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_ADVICE_H

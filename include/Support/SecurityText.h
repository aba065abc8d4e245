//===- SecurityText.h - The one constant that needs no user -----*- C++ -*-===//

#ifndef SBF_SUPPORT_SECURITYTEXT_H
#define SBF_SUPPORT_SECURITYTEXT_H

#include "llvm/ADT/StringRef.h"

namespace sbf {

/// Whether this data has a security.txt. Explorers search a deployed file for
/// it, so it is kept although no code refers to it.
inline bool holdsSecurityText(llvm::StringRef Data) {
  return Data.split("=======BEGIN SECURITY.TXT V1=======")
      .second.contains("=======END SECURITY.TXT V1=======");
}

} // namespace sbf

#endif // SBF_SUPPORT_SECURITYTEXT_H

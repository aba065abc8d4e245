//===- Verification.h - The switch for costly checks ------------*- C++ -*-===//

#ifndef SBF_SUPPORT_VERIFICATION_H
#define SBF_SUPPORT_VERIFICATION_H

#include <cstdlib>

namespace sbf {

/// Whether to verify the IR after every pass, which SBF_VERIFY=1 asks for.
inline bool shouldVerify() {
  const char *Setting = std::getenv("SBF_VERIFY");
  return Setting && *Setting == '1';
}

} // namespace sbf

#endif // SBF_SUPPORT_VERIFICATION_H

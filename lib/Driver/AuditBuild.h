//===- AuditBuild.h - A build that gives a report for review ----*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_AUDITBUILD_H
#define SBF_LIB_DRIVER_AUDITBUILD_H

#include "DebugBuild.h"

namespace sbf {

/// Builds the program, and gives in its place the JSON of docs/auditing.md.
std::optional<BuildOutput> buildAudit(Session &Current,
                                      std::vector<BuildInput> Inputs,
                                      BuildOptions Options,
                                      BuildFunction Build);

} // namespace sbf

#endif // SBF_LIB_DRIVER_AUDITBUILD_H

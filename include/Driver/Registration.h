//===- Registration.h - Every dialect, pass and pipeline --------*- C++ -*-===//

#ifndef SBF_DRIVER_REGISTRATION_H
#define SBF_DRIVER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace sbf {

void registerDialects(mlir::DialectRegistry &Registry);

/// Makes the passes and pipelines known by name. May be called repeatedly.
void registerPasses();

/// The `sbf-opt` tool.
int optMain(int Argc, char **Argv);

} // namespace sbf

#endif // SBF_DRIVER_REGISTRATION_H

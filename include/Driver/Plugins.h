//===- Plugins.h - Passes and dialects from other libraries -----*- C++ -*-===//

#ifndef SBF_DRIVER_PLUGINS_H
#define SBF_DRIVER_PLUGINS_H

#include "mlir/IR/DialectRegistry.h"

namespace sbf {

/// Loads an MLIR pass plugin, dialect plugin or both, for the rest of the
/// process. Errors are reported through `Context`.
mlir::LogicalResult loadPlugin(mlir::MLIRContext &Context,
                               const std::string &Path);

/// Adds the dialects of the plugins that have been loaded so far.
void registerPluginDialects(mlir::DialectRegistry &Registry);

} // namespace sbf

#endif // SBF_DRIVER_PLUGINS_H

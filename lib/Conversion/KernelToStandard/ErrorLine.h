//===- ErrorLine.h - The log line that names an error -----------*- C++ -*-===//

#ifndef SBF_CONVERSION_KERNELTOSTANDARD_ERRORLINE_H
#define SBF_CONVERSION_KERNELTOSTANDARD_ERRORLINE_H

#include "Emitter.h"

namespace sbf::kernel {

/// Logs the line for `Code`, if it is a custom error that the module can give.
void emitErrorLine(Emitter &E, mlir::Value Code);

} // namespace sbf::kernel

#endif // SBF_CONVERSION_KERNELTOSTANDARD_ERRORLINE_H

//===- Diagnostics.h - Diagnostics as users read them -----------*- C++ -*-===//

#ifndef SBF_LIB_DRIVER_DIAGNOSTICS_H
#define SBF_LIB_DRIVER_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace sbf {

/// Collects a context's diagnostics as `file:line:column: error: cause`, each
/// with its source line.
class DiagnosticLog {
public:
  explicit DiagnosticLog(mlir::MLIRContext &Context);

  /// Adds what another tool has printed.
  void append(llvm::StringRef Printed) { Text += Printed; }

  /// Adds an error about a whole file, or about none, without using the
  /// context.
  void addError(llvm::StringRef File, const llvm::Twine &Message);

  /// Gives all that has been collected, and forgets it.
  std::string take() { return std::exchange(Text, {}); }

private:
  void print(mlir::Location Loc, mlir::DiagnosticSeverity Severity,
             const llvm::Twine &Message);
  llvm::StringRef getLine(llvm::StringRef File, unsigned Line);

  std::string Text;
  llvm::SourceMgr Sources;
  llvm::StringMap<unsigned> Buffers;
  mlir::ScopedDiagnosticHandler Handler;
};

/// Reports an error about a whole file, or about none if `File` is empty.
mlir::LogicalResult emitFileError(mlir::MLIRContext &Context,
                                  llvm::StringRef File,
                                  const llvm::Twine &Message);

/// Reads a file, without the byte order mark of a text. Gives null after
/// reporting an error.
std::unique_ptr<llvm::MemoryBuffer> readInput(mlir::MLIRContext &Context,
                                              llvm::StringRef Path);

} // namespace sbf

#endif // SBF_LIB_DRIVER_DIAGNOSTICS_H

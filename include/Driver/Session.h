//===- Session.h - A context and its diagnostics ----------------*- C++ -*-===//

#ifndef SBF_DRIVER_SESSION_H
#define SBF_DRIVER_SESSION_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace sbf {

class DiagnosticLog;

/// Holds the IR of one build or script. Whatever fails here has reported why,
/// and `takeDiagnostics` gives the text.
class Session {
public:
  Session();
  ~Session();

  mlir::MLIRContext &getContext() { return *Context; }
  DiagnosticLog &getLog() { return *Log; }
  std::string takeDiagnostics();

  /// Parses and verifies MLIR, whose errors are reported in the file `Name`.
  mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef Text,
                                          llvm::StringRef Name);

  /// Runs the passes that `Build` adds.
  mlir::LogicalResult
  run(mlir::ModuleOp Module,
      llvm::function_ref<void(mlir::OpPassManager &)> Build);

  /// Runs passes and pipelines named as for `sbf-opt`, separated by commas.
  mlir::LogicalResult run(mlir::ModuleOp Module, llvm::StringRef Pipeline);

  /// Runs `Job` on a large stack, and turns a crash in it into an error about
  /// `File`. That ends this session's work, but no other's.
  mlir::LogicalResult guard(llvm::function_ref<mlir::LogicalResult()> Job,
                            llvm::StringRef File = {});

private:
  std::unique_ptr<mlir::MLIRContext> Context;
  std::unique_ptr<DiagnosticLog> Log;
  /// If so, the context may be half changed.
  bool HasCrashed = false;
};

/// `Module` as `sbf-opt` prints it.
std::string print(mlir::ModuleOp Module, bool WithLocations = false);

} // namespace sbf

#endif // SBF_DRIVER_SESSION_H

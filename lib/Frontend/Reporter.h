//===- Reporter.h - The front end's errors ----------------------*- C++ -*-===//

#ifndef SBF_LIB_FRONTEND_REPORTER_H
#define SBF_LIB_FRONTEND_REPORTER_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/DenseSet.h"

namespace sbf::frontend {

/// Reports the first error of each function. Later ones are dropped, so code
/// that meets an error can carry on with a stand-in instead of unwinding.
class Reporter {
public:
  void error(mlir::Location Loc, const llvm::Twine &Message,
             std::optional<mlir::Location> NoteLoc = std::nullopt,
             const llvm::Twine &Note = "") {
    if (std::exchange(FunctionFailed, true) || IsMuted ||
        !Reported.insert(Loc).second)
      return;
    mlir::InFlightDiagnostic Error = mlir::emitError(Loc, Message);
    if (NoteLoc)
      Error.attachNote(NoteLoc) << Note;
  }

  void beginFunction() { FunctionFailed = IsMuted = false; }
  /// For the rest of a function that will be built again.
  void mute() { IsMuted = true; }
  bool hasFunctionFailed() const { return FunctionFailed; }
  bool hasFailed() const { return !Reported.empty(); }

private:
  bool FunctionFailed = false;
  bool IsMuted = false;
  llvm::DenseSet<mlir::Location> Reported;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_REPORTER_H

//===- Samples.h - One of each op that a program may hold -------*- C++ -*-===//

#ifndef SBF_LIB_RULECHECK_SAMPLES_H
#define SBF_LIB_RULECHECK_SAMPLES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringMap.h"

namespace sbf::check {

/// An op of samples.ll.
struct Sample {
  mlir::Operation *Op;
  /// Whether it also exists on vectors, lane by lane.
  bool IsElementwise;
  /// Whether it differs from another sample only in its flags.
  bool IsFlagged;
};

class Samples {
public:
  /// Gives null after reporting an error.
  static std::unique_ptr<Samples> load(mlir::MLIRContext &Context);

  llvm::ArrayRef<Sample> getAll() const { return All; }
  /// Those that rule files know by this name.
  llvm::ArrayRef<Sample> find(llvm::StringRef Key) const;
  /// Whether `T` stands for other types in a sample.
  static bool isGeneric(mlir::Type T);
  /// A module with nothing in it but the target's data layout.
  mlir::OwningOpRef<mlir::ModuleOp> createModule() const;

private:
  mlir::OwningOpRef<mlir::ModuleOp> Module;
  std::vector<Sample> All;
  llvm::StringMap<std::vector<Sample>> ByKey;
};

} // namespace sbf::check

#endif // SBF_LIB_RULECHECK_SAMPLES_H

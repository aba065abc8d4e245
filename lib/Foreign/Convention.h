//===- Convention.h - How C passes a struct by value ------------*- C++ -*-===//

#ifndef SBF_LIB_FOREIGN_CONVENTION_H
#define SBF_LIB_FOREIGN_CONVENTION_H

#include "mlir/IR/Types.h"
#include "llvm/TargetParser/Triple.h"

namespace sbf::foreign {

/// What lies in a struct at an offset.
struct Part {
  mlir::Type Type;
  uint64_t Offset = 0;
};

struct Passing {
  enum Category : uint8_t {
    /// `Parts` are arguments, or together the result.
    InParts,
    /// The call makes a copy, as with `byval`, or a result is `sret`.
    OnStack,
    /// The caller makes a copy, and passes its address.
    ByAddress,
  };

  Category Kind;
  llvm::SmallVector<Part, 2> Parts = {};
};

/// Classifies the result of one call, and then its arguments in order.
class Convention {
public:
  /// An empty triple is SBF.
  explicit Convention(const llvm::Triple &Target) : Target(Target) {}

  /// Whether `classify` knows the target.
  bool knowsStructs() const;
  Passing classify(mlir::Type Storage, bool IsResult);
  /// Notes an argument that is not a struct.
  void takeScalar(mlir::Type Machine);

private:
  Passing classifyForX86(mlir::Type Storage, llvm::ArrayRef<Part> Scalars,
                         bool IsResult);

  llvm::Triple Target;
  /// The registers of x86-64 that are left.
  int FreeIntegers = 6, FreeFloats = 8;
};

} // namespace sbf::foreign

#endif // SBF_LIB_FOREIGN_CONVENTION_H

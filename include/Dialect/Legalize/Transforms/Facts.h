//===- Facts.h - What is known about integer values -------------*- C++ -*-===//
//
// Facts ignore poison flags. An expansion may guard a division or an address
// with a test, and that test must survive even where its input is poison.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_LEGALIZE_TRANSFORMS_FACTS_H
#define SBF_DIALECT_LEGALIZE_TRANSFORMS_FACTS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/KnownBits.h"

namespace sbf::legalize {

using llvm::APInt;
using Predicate = llvm::CmpInst::Predicate;

/// The known bits and the range of one integer, each sharpened by the other.
struct Facts {
  explicit Facts(unsigned Width) : Bits(Width), Range(Width, true) {}
  explicit Facts(const APInt &Constant)
      : Bits(llvm::KnownBits::makeConstant(Constant)), Range(Constant) {}
  Facts(llvm::KnownBits Bits, llvm::ConstantRange Range);

  const APInt *getConstant() const { return Range.getSingleElement(); }
  unsigned getUnsignedBits() const { return Bits.countMaxActiveBits(); }
  unsigned getSignedBits() const;
  Facts meet(const Facts &Other) const;
  Facts join(const Facts &Other) const;
  Facts extract(unsigned Offset, unsigned Width) const;

  llvm::KnownBits Bits;
  llvm::ConstantRange Range;
};

/// Null unless `V` is an integer constant.
std::optional<APInt> getConstant(mlir::Value V);

Predicate getPredicate(mlir::LLVM::ICmpOp Compare);
mlir::LLVM::ICmpPredicate toDialect(Predicate P);

/// What follows for the one integer result of `Op` from `Operands`.
Facts inferFacts(mlir::Operation *Op, llvm::ArrayRef<Facts> Operands);

/// Whether `inferFacts` applies: integers in, and one integer out.
bool isIntegerOp(mlir::Operation *Op);

/// The facts at one point of a walk down a function's dominator tree.
class FactTable {
public:
  /// `V` must be an integer.
  Facts get(mlir::Value V) const;
  /// The value of `V`, if it was computed to be constant.
  const APInt *findConstant(mlir::Value V) const;
  /// Records what holds wherever `V` can be used.
  void set(mlir::Value V, Facts Known);
  Facts infer(mlir::Operation *Op) const;

  /// These hold only until the scope is left.
  void narrow(mlir::Value V, const Facts &Known);
  void assume(Predicate P, mlir::Value Left, mlir::Value Right);

  /// The outcome of a comparison, if an assumed one settles it.
  std::optional<bool> decide(Predicate P, mlir::Value Left,
                             mlir::Value Right) const;

  void enterScope() { Scopes.emplace_back(); }
  void leaveScope();

private:
  using Pair = std::pair<mlir::Value, mlir::Value>;
  struct Scope {
    llvm::SmallVector<std::pair<mlir::Value, Facts>, 0> OldFacts;
    llvm::SmallVector<std::pair<Pair, unsigned>, 0> OldOrders;
  };

  llvm::DenseMap<mlir::Value, Facts> Table;
  /// The orders that two values are known not to be in.
  llvm::DenseMap<Pair, unsigned> ExcludedOrders;
  std::vector<Scope> Scopes;
};

} // namespace sbf::legalize

#endif // SBF_DIALECT_LEGALIZE_TRANSFORMS_FACTS_H

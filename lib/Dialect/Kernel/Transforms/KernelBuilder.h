// KernelBuilder.h - Short ways to build kernel ops.

#ifndef SBF_DIALECT_KERNEL_TRANSFORMS_KERNELBUILDER_H
#define SBF_DIALECT_KERNEL_TRANSFORMS_KERNELBUILDER_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace sbf::kernel {

class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Values = llvm::SmallVector<mlir::Value>;

  template <typename OpTy, typename... Args>
  mlir::Value make(Args &&...Arguments) {
    return OpTy::create(*this, std::forward<Args>(Arguments)...);
  }

  mlir::Value number(int64_t N) { return make<ConstantOp>(N); }

  void require(mlir::Value Condition, BuiltinError Error) {
    CheckOp::create(*this, Condition, ErrorAttr::get(getContext(), Error));
  }

  void require(mlir::Value A, Predicate P, mlir::Value B, BuiltinError Error) {
    require(make<CmpOp>(P, A, B), Error);
  }

  mlir::Value refAt(mlir::Value Base, mlir::Value Offset, mlir::Type Storage) {
    return make<RefAtOp>(RefType::get(Storage), make<OffsetOp>(Base, Offset));
  }

  mlir::Value loadExact(mlir::Value Ref) {
    return make<ExactOp>(make<LoadOp>(Ref));
  }

  /// Builds a loop that runs `Body` for as long as its first variable is
  /// positive, and returns the variables' last values.
  Values whilePositive(const Values &Initial,
                       llvm::function_ref<Values(const Values &)> Body) {
    mlir::Block *Before = getInsertionBlock();
    mlir::Block *After = Before->splitBlock(getInsertionPoint());
    mlir::Block *Header = createBlock(After);
    Values Variables;
    for (mlir::Value V : Initial)
      Variables.push_back(Header->addArgument(V.getType(), getLoc()));
    mlir::Block *Trip = createBlock(After);
    mlir::cf::BranchOp::create(*this, Header, Body(Variables));
    setInsertionPointToEnd(Before);
    mlir::cf::BranchOp::create(*this, Header, Initial);
    setInsertionPointToEnd(Header);
    mlir::cf::CondBranchOp::create(
        *this, make<CmpOp>(Predicate::gt, Variables[0], number(0)), Trip,
        After);
    setInsertionPointToStart(After);
    return Variables;
  }
};

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_KERNELBUILDER_H

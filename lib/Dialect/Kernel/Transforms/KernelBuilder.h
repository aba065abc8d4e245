//===- KernelBuilder.h - Short ways to build kernel ops ---------*- C++ -*-===//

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

  mlir::Value add(mlir::Value A, mlir::Value B) { return make<AddOp>(A, B); }
  mlir::Value add(mlir::Value A, int64_t B) { return add(A, number(B)); }
  mlir::Value cmp(mlir::Value A, Predicate P, int64_t B) {
    return make<CmpOp>(P, A, number(B));
  }
  /// The same offset into storage, in a form whose range a loop cannot widen.
  mlir::Value bound(mlir::Value Offset) {
    return make<AndOp>(Offset, number(MaxSize));
  }
  mlir::Type getUnsigned(unsigned Bits) {
    return getIntegerType(Bits, /*isSigned=*/false);
  }

  void require(mlir::Value Condition, ErrorAttr Error) {
    CheckOp::create(*this, Condition, Error);
  }
  void require(mlir::Value Condition, BuiltinError Error) {
    require(Condition, ErrorAttr::get(getContext(), Error));
  }
  template <typename ErrorTy>
  void require(mlir::Value A, Predicate P, mlir::Value B, ErrorTy Error) {
    require(make<CmpOp>(P, A, B), Error);
  }

  mlir::Value offset(mlir::Value Base, int64_t Bytes) {
    return make<OffsetOp>(Base, number(Bytes));
  }

  /// The unsigned number of `Bits` bits at `Base + Offset`.
  mlir::Value loadAt(mlir::Value Base, int64_t Offset, unsigned Bits) {
    return loadExact(refAt(Base, number(Offset), getUnsigned(Bits)));
  }

  /// Copies bytes between places that may overlap.
  void move(mlir::Value To, mlir::Value From, mlir::Value Count);
  void zero(mlir::Value Address, mlir::Value Count);

  mlir::Value refAt(mlir::Value Base, mlir::Value Offset, mlir::Type Storage) {
    return make<RefAtOp>(RefType::get(Storage), make<OffsetOp>(Base, Offset));
  }

  mlir::Value loadExact(mlir::Value Ref) {
    return make<ExactOp>(make<LoadOp>(Ref));
  }

  /// A `while` loop. Returns the last values of its variables.
  Values loop(const Values &Initial,
              llvm::function_ref<mlir::Value(const Values &)> Continues,
              llvm::function_ref<Values(const Values &)> Body);
  /// Runs `Body` on each number from 0 up to `Count`.
  void repeat(mlir::Value Count, llvm::function_ref<void(mlir::Value)> Body);
  /// Applies `Step` to the variables `Count` times.
  Values iterate(mlir::Value Count, Values Initial,
                 llvm::function_ref<Values(const Values &)> Step);
  /// The values of whichever function `Condition` picks. Any `Odds` say how
  /// much likelier the first is.
  Values choose(mlir::Value Condition, llvm::function_ref<Values()> IfTrue,
                llvm::function_ref<Values()> IfFalse, int32_t Odds = 0);
  /// The values that `Case` gives for `Index`, which is below `Count`.
  Values dispatch(mlir::Value Index, unsigned Count,
                  llvm::function_ref<Values(unsigned)> Case);
  void when(mlir::Value Condition, llvm::function_ref<void()> Body);
};

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_TRANSFORMS_KERNELBUILDER_H

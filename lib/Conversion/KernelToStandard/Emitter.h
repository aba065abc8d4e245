//===- Emitter.h - Builds machine arithmetic and control flow ---*- C++ -*-===//

#ifndef SBF_CONVERSION_KERNELTOSTANDARD_EMITTER_H
#define SBF_CONVERSION_KERNELTOSTANDARD_EMITTER_H

#include "Conversion/KernelToStandard/KernelToStandard.h"
#include "Dialect/Kernel/Analysis/DemandedBits.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace sbf::kernel {

/// What the functions of a module share.
class ModuleState {
public:
  ModuleState(mlir::ModuleOp Module, KernelToStandardPassOptions Options)
      : Options(Options), Module(Module), Symbols(Module) {}

  /// A read-only global that holds `Bytes`.
  mlir::LLVM::GlobalOp getData(llvm::StringRef Bytes, mlir::Location Loc);
  /// The declaration of a function of the C library.
  mlir::LLVM::LLVMFuncOp getRuntime(llvm::StringRef Name, mlir::Type Result,
                                    mlir::ValueRange Arguments);

  const KernelToStandardPassOptions Options;
  /// The symbol of each kernel once it is lowered.
  llvm::DenseMap<mlir::StringAttr, mlir::StringAttr> Names;
  /// The kernels that take bytes from the heap in an export's frame.
  llvm::DenseSet<mlir::StringAttr> UsesHeap;
  /// For each item's function, how much its group keeps across barriers.
  llvm::DenseMap<mlir::StringAttr, uint64_t> StateSizes;
  /// The errors that the lowered code can give, by code.
  std::map<uint64_t, ErrorAttr> Errors;

private:
  mlir::ModuleOp Module;
  mlir::SymbolTable Symbols;
  llvm::StringMap<mlir::LLVM::GlobalOp> Data;
};

/// A whole value in `Values.getWidth()` bits, signed as `Values` is.
struct Number {
  mlir::Value Bits;
  Interval Values;
};

inline unsigned getWidth(mlir::Value V) {
  return V.getType().getIntOrFloatBitWidth();
}

/// Always appends to the end of a block.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Values = llvm::SmallVector<Value, 4>;
  using Comparison = mlir::arith::CmpIPredicate;

  Emitter(ModuleState &Shared, mlir::func::FuncOp Function);

  template <typename OpTy, typename... Args>
  Value make(Args &&...Arguments) {
    return createOrFold<OpTy>(std::forward<Args>(Arguments)...);
  }

  Value constant(const llvm::APInt &Signed, unsigned Width);
  Value constant(int64_t N, unsigned Width = WordBits);
  Value resize(Value V, unsigned Width, bool Signed = false);
  Value add(Value A, Value B);
  Value sub(Value A, Value B);
  Value mul(Value A, Value B);
  Value udiv(Value A, Value B);
  Value bitAnd(Value A, Value B);
  Value bitOr(Value A, Value B);
  Value bitXor(Value A, Value B);
  Value invert(Value A);
  Value shl(Value A, Value Count);
  Value shr(Value A, Value Count, bool Signed = false);
  Value select(Value Condition, Value IfTrue, Value IfFalse);
  Value cmp(Comparison How, Value A, Value B);
  Value cmp(Comparison How, Value A, int64_t B);

  Number number(const Bound &N);
  Number number(int64_t N) { return number(makeBound(N)); }
  /// `N`, where it is known to lie in `Values`.
  Number assume(const Number &N, const Interval &Values);
  /// The low bits of `N`, extended if `Width` is more than its own.
  Value resize(const Number &N, unsigned Width);
  Value compare(const Number &A, unsigned Order, const Number &B);
  Value isNegative(const Number &N) { return compare(N, Less, number(0)); }
  Value isWithin(const Number &N, const Interval &Allowed);

  mlir::Type getAddressType();
  Value offset(Value Address, Value Bytes);
  Value allocate(uint64_t Size);
  Value addressOfData(llvm::StringRef Bytes);
  Value load(Value Address, unsigned Width);
  void store(Value Address, Value Data);
  void copy(Value To, Value From, Value Size, bool MayOverlap = false);
  /// Calls `Visit` with the offset and width of each of the fewest words and
  /// parts of words that make up `Size` bytes, if that is a small constant.
  bool forEachPiece(Value Size,
                    llvm::function_ref<void(Value, unsigned)> Visit);
  Value toSize(Value Size) { return resize(Size, Shared.Options.PointerBits); }
  Value callRuntime(llvm::StringRef Name, mlir::Type Result,
                    mlir::ValueRange Arguments);

  /// A new block after the current one.
  mlir::Block *addBlock(mlir::TypeRange Arguments = {});
  /// The value of whichever function `Condition` picks, most often the first.
  Value choose(Value Condition, llvm::function_ref<Value()> Likely,
               llvm::function_ref<Value()> Unlikely);
  /// The values of `Fast`, or those of `General` if `Fast` gives up by going to
  /// the block that it is handed.
  Values attempt(llvm::function_ref<Values(mlir::Block *)> Fast,
                 llvm::function_ref<Values()> General);
  /// A `while` loop. Returns the last values of its variables.
  Values loop(const Values &Initial,
              llvm::function_ref<Value(const Values &)> Continues,
              llvm::function_ref<Values(const Values &)> Body);

  /// Returns from the function.
  void leave(mlir::ValueRange Results);
  void log(Value Text, Value Length);
  /// Returns an error code, and nothing else of meaning.
  void returnError(Value Code);
  /// The block that returns `Error`.
  mlir::Block *getFailure(ErrorAttr Error);
  /// Goes on in a new block if `Condition` holds, `Odds` times for each time
  /// that it goes to `Otherwise`.
  void continueIf(Value Condition, mlir::Block *Otherwise,
                  int32_t Odds = OddsOfFastPath);
  void require(Value Condition, ErrorAttr Error);
  void require(Value Condition, BuiltinError Error) {
    require(Condition, ErrorAttr::get(getContext(), Error));
  }

  static constexpr int32_t OddsOfSuccess = 2000;
  static constexpr int32_t OddsOfFastPath = 16;

  ModuleState &Shared;

private:
  mlir::func::FuncOp Function;
  mlir::Block *Exit = nullptr;
  std::map<uint64_t, mlir::Block *> Failures;
};

} // namespace sbf::kernel

#endif // SBF_CONVERSION_KERNELTOSTANDARD_EMITTER_H

//===- Expand.cpp - Spells out every check, and breaks up compound ops ----===//
//
// Afterwards an op fails only by running out of bits or memory, or in a callee.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/Analysis/Interval.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "KernelBuilder.h"
#include "Lanes.h"
#include "Vectors.h"
#include "llvm/ADT/TypeSwitch.h"

namespace sbf::kernel {
#define GEN_PASS_DEF_EXPANDPASS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace sbf::kernel

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

static void requireNonNegative(KernelBuilder &B, Value V, BuiltinError Error) {
  B.require(V, Predicate::ge, B.number(0), Error);
}

static void requireIndex(KernelBuilder &B, Value Index, Value Length) {
  requireNonNegative(B, Index, BuiltinError::IndexError);
  B.require(Index, Predicate::lt, Length, BuiltinError::IndexError);
}

static void requireFit(KernelBuilder &B, ToBytesOp Op) {
  constexpr BuiltinError Error = BuiltinError::OverflowError;
  unsigned Bits = std::min(8 * Op.getLength(), ExactBits + 1);
  Type Declared = B.getIntegerType(Bits, Op.getIsSigned());
  if (isScalar(Declared))
    return B.require(B.make<FitsOp>(Op.getInput(), Declared), Error);
  Interval Allowed = Interval::ofBits(Bits, Op.getIsSigned()).clamp();
  B.require(Op.getInput(), Predicate::ge, B.make<ConstantOp>(Allowed.Lo),
            Error);
  B.require(Op.getInput(), Predicate::le, B.make<ConstantOp>(Allowed.Hi),
            Error);
}

static Value expand(KernelBuilder &B, PowModOp Op) {
  Value Modulus = Op.getModulus();
  Value One = B.number(1);
  requireNonNegative(B, Op.getExponent(), BuiltinError::ValueError);
  B.require(Modulus, Predicate::ne, B.number(0), BuiltinError::ValueError);
  auto Reduce = [&](Value V) { return B.make<ModOp>(V, Modulus); };
  return B.loop(
      {Op.getExponent(), Reduce(Op.getBase()), Reduce(One)},
      [&](const auto &State) { return B.cmp(State[0], Predicate::gt, 0); },
      [&](const KernelBuilder::Values &State) -> KernelBuilder::Values {
        Value Exponent = State[0];
        Value Square = State[1];
        Value Result = State[2];
        Value IsOdd =
            B.make<CmpOp>(Predicate::eq, B.make<AndOp>(Exponent, One), One);
        Value Factor = B.make<arith::SelectOp>(IsOdd, Square, One);
        return {B.make<ShrOp>(Exponent, One),
                Reduce(B.make<MulOp>(Square, Square)),
                Reduce(B.make<MulOp>(Result, Factor))};
      })[2];
}

/// The significand, shifted by the exponent.
static Value expand(KernelBuilder &B, FromFloatOp Op) {
  constexpr int64_t FractionBits = 52;
  constexpr int64_t Hidden = int64_t(1) << FractionBits;
  constexpr int64_t Infinity = 0x7ff * Hidden;
  constexpr int64_t ExponentOfUnit = 1023 + FractionBits;
  Value Zero = B.number(0);
  Value Bits = B.make<FromMachineOp>(
      B.make<arith::BitcastOp>(B.getI64Type(), Op.getInput()), /*Signed=*/true);
  Value Size = B.make<AndOp>(Bits, B.number(INT64_MAX));
  B.require(Size, Predicate::le, B.number(Infinity), BuiltinError::ValueError);
  B.require(Size, Predicate::ne, B.number(Infinity),
            BuiltinError::OverflowError);

  Value Shift = B.make<SubOp>(B.make<ShrOp>(Size, B.number(FractionBits)),
                              B.number(ExponentOfUnit));
  Value Significand =
      B.make<OrOp>(B.make<AndOp>(Size, B.number(Hidden - 1)), B.number(Hidden));
  Value Whole =
      B.make<ShrOp>(Significand, B.make<MaxOp>(B.make<NegOp>(Shift), Zero));
  Value IsNegative = B.make<CmpOp>(Predicate::lt, Bits, Zero);
  Whole = B.make<arith::SelectOp>(IsNegative, B.make<NegOp>(Whole), Whole);
  return B.make<ShlOp>(Whole, B.make<MaxOp>(Shift, Zero));
}

static Value expand(KernelBuilder &B, BytesIndexOp Op) {
  requireIndex(B, Op.getIndex(), B.make<BytesLengthOp>(Op.getInput()));
  return B.loadExact(B.refAt(B.make<AddressOfOp>(Op.getInput()), Op.getIndex(),
                             B.getIntegerType(8, /*isSigned=*/false)));
}

namespace {
/// `Scale * Base + Offset`
struct Affine {
  Value Base;
  Bound Scale = makeBound(0);
  Bound Offset = makeBound(0);
};
} // namespace

static Affine decompose(Value V, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 3;
  if (auto Constant = V.getDefiningOp<ConstantOp>())
    if (std::optional<int64_t> Small = Constant.getValue().trySExtValue())
      return {Value(), makeBound(0), makeBound(*Small)};
  Operation *Op = V.getDefiningOp();
  if (Depth < MaxDepth && isa_and_nonnull<AddOp, SubOp, MulOp>(Op)) {
    Affine X = decompose(Op->getOperand(0), Depth + 1);
    Affine Y = decompose(Op->getOperand(1), Depth + 1);
    if (!X.Base && !isa<SubOp>(Op))
      std::swap(X, Y);
    if (!Y.Base && isa<MulOp>(Op))
      return {X.Base, X.Scale * Y.Offset, X.Offset * Y.Offset};
    if (!Y.Base)
      return {X.Base, X.Scale,
              isa<AddOp>(Op) ? X.Offset + Y.Offset : X.Offset - Y.Offset};
  }
  return {V, makeBound(1), makeBound(0)};
}

static Value expand(KernelBuilder &B, BytesSliceOp Op) {
  Value Zero = B.number(0);
  Value Length = B.make<BytesLengthOp>(Op.getInput());
  auto Position = [&](Value Given, Value Limit) {
    Value FromEnd = B.make<MaxOp>(B.make<AddOp>(Length, Given), Zero);
    Value IsNegative = B.make<CmpOp>(Predicate::lt, Given, Zero);
    return B.make<MinOp>(B.make<arith::SelectOp>(IsNegative, FromEnd, Given),
                         Limit);
  };
  Value Stop = Position(Op.getStop(), Length);
  Value Start = Position(Op.getStart(), Stop);
  Value Count = B.make<SubOp>(Stop, Start);

  // Ranges alone cannot tell that `data[i:i + 8]` has at most 8 bytes.
  Affine From = decompose(Op.getStart());
  Affine To = decompose(Op.getStop());
  if (From.Base == To.Base && From.Scale == To.Scale &&
      From.Offset <= To.Offset) {
    Value Forward = B.make<MinOp>(Op.getStart(), Length);
    Value FromEnd = B.make<CmpOp>(Predicate::lt, Op.getStart(), Zero);
    Start = B.make<arith::SelectOp>(FromEnd, Start, Forward);
    Count = B.make<MinOp>(
        B.make<arith::SelectOp>(FromEnd, Count, B.make<SubOp>(Length, Forward)),
        B.make<ConstantOp>(To.Offset - From.Offset));
  }
  return B.make<BytesAtOp>(
      B.make<OffsetOp>(B.make<AddressOfOp>(Op.getInput()), Start), Count);
}

static void expand(Operation *Op) {
  KernelBuilder B(Op->getLoc(), Op);
  llvm::TypeSwitch<Operation *>(Op)
      .Case<FloorDivOp, CeilDivOp, TruncDivOp, ModOp>([&](Operation *) {
        B.require(Op->getOperand(1), Predicate::ne, B.number(0),
                  BuiltinError::ZeroDivisionError);
      })
      .Case<ShlOp, ShrOp, PowOp, IsqrtOp>([&](Operation *) {
        requireNonNegative(B, Op->getOperands().back(),
                           BuiltinError::ValueError);
      })
      .Case([&](NarrowOp Narrow) {
        B.require(B.make<FitsOp>(Narrow.getInput(), Narrow.getType()),
                  isa<EnumType>(Narrow.getType())
                      ? BuiltinError::ValueError
                      : BuiltinError::OverflowError);
      })
      .Case([&](ElementOp Element) {
        auto Array = cast<ArrayType>(Element.getBase().getType().getPointee());
        requireIndex(B, Element.getIndex(), B.number(Array.getLength()));
      })
      .Case([&](BytesStoreOp Store) {
        uint64_t Size = getSize(Store.getRef().getType().getPointee());
        B.require(B.make<BytesLengthOp>(Store.getValue()), Predicate::eq,
                  B.number(Size), BuiltinError::ValueError);
      })
      .Case<LoadLanesOp, StoreLanesOp>(
          [&](auto Access) { expandLanes(B, Access, Access.getCount()); })
      .Case([&](ToBytesOp To) { requireFit(B, To); })
      .Case<PowModOp, FromFloatOp, BytesIndexOp, BytesSliceOp>(
          [&](auto Compound) {
            Compound.getResult().replaceAllUsesWith(expand(B, Compound));
            Compound.erase();
          });
}

namespace {
struct Expand : kernel::impl::ExpandPassBase<Expand> {
  void runOnOperation() override {
    FuncOp Function = getOperation();
    if (Function.getExpanded())
      return;
    expandVectors(Function);
    // From the end, so that splitting a block moves each op at most once.
    SmallVector<Operation *> Ops(
        llvm::make_pointer_range(Function.getBody().getOps()));
    for (Operation *Op : llvm::reverse(Ops))
      expand(Op);
    Function.setExpanded(true);
  }
};
} // namespace

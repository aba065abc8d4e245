//===- Interval.h - Arithmetic on intervals of exact integers ---*- C++ -*-===//
//
// A range holds the value that Python would compute, however large. A bound
// past what `!kernel.int` can hold becomes infinite in `saturate`.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_ANALYSIS_RANGE_H
#define SBF_DIALECT_KERNEL_ANALYSIS_RANGE_H

#include "Dialect/Kernel/IR/KernelTypes.h"
#include "llvm/ADT/APSInt.h"

#include <optional>

namespace sbf::kernel {

/// An exact integer has this many bits, and a sign.
constexpr unsigned ExactBits = 512;

/// Machine integers are made of words of this many bits.
constexpr unsigned WordBits = 64;

/// A signed number, wide enough for the product of two infinite bounds.
using Bound = llvm::APSInt;

Bound makeBound(int64_t Number);
Bound powerOfTwo(unsigned Exponent);

struct Interval {
  Bound Lo;
  Bound Hi;

  /// The empty range, which belongs to code that never runs.
  Interval() : Interval(1, 0) {}
  Interval(Bound Lo, Bound Hi) : Lo(std::move(Lo)), Hi(std::move(Hi)) {}
  Interval(int64_t Lo, int64_t Hi) : Lo(makeBound(Lo)), Hi(makeBound(Hi)) {}

  static const Interval &all();
  /// What `!kernel.int` can hold.
  static const Interval &representable();
  static Interval ofBits(unsigned Bits, bool Signed);
  /// Exact unless the number is far from representable.
  static Interval ofConstant(const llvm::APInt &Signed);
  /// The values of a scalar, the lengths of bytes, and otherwise all.
  static Interval ofType(mlir::Type T);

  bool isEmpty() const { return Lo > Hi; }
  bool isConstant() const { return Lo == Hi; }
  bool isSigned() const { return Lo.isNegative(); }
  bool isBounded() const { return representable().contains(*this); }
  bool contains(const Interval &Other) const {
    return Other.isEmpty() || (Lo <= Other.Lo && Other.Hi <= Hi);
  }
  bool operator==(const Interval &Other) const {
    return contains(Other) && Other.contains(*this);
  }

  /// The bits that tell the values apart, with a sign bit if `isSigned`.
  unsigned getBits() const;
  /// `getBits` in whole words.
  unsigned getWidth() const { return llvm::alignTo(getBits(), WordBits); }

  Interval join(const Interval &Other) const;
  Interval meet(const Interval &Other) const;
  Interval saturate() const;
  /// What is left after the check that the value is representable.
  Interval clamp() const { return meet(representable()); }
};

// These take saturated ranges, and do not saturate their result.
Interval operator+(const Interval &A, const Interval &B);
Interval operator-(const Interval &A, const Interval &B);
Interval operator*(const Interval &A, const Interval &B);
Interval operator-(const Interval &A);
Interval absolute(const Interval &A);

llvm::raw_ostream &operator<<(llvm::raw_ostream &Out, const Interval &R);

/// A set of the ways in which one number can compare to another.
enum Order : uint8_t { Less = 1, Equal = 2, Greater = 4, AnyOrder = 7 };

unsigned getOrder(Predicate P);
unsigned getOrder(const Interval &A, const Interval &B);
/// How `b` compares to `a`, given how `a` compares to `b`.
unsigned reverseOrder(unsigned Order);
/// The part of `A` that can stand in `Order` to some value of `B`.
Interval refine(const Interval &A, unsigned Order, const Interval &B);

/// The arithmetic ops, and steps that only the analysis takes.
enum class Opcode : uint8_t {
  Add,
  Sub,
  Mul,
  Square,
  Neg,
  Invert,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  Pow,
  Abs,
  Min,
  Max,
  FloorDiv,
  CeilDiv,
  TruncDiv,
  Mod,
  Isqrt,
  BitLength,
  BitCount,
  /// The values whose square lies in the operand.
  SquareRoots,
  /// The values whose product with the second operand lies in the first.
  Factors,
  /// From the length of the bytes.
  FromUnsignedBytes,
  FromSignedBytes,
};

std::optional<Opcode> getOpcode(mlir::Operation *Op);

/// Whether `evaluate` takes the operands to be representable. They must then be
/// checked even if the result is unused, since its range may have been used.
bool assumesRepresentable(Opcode Code);

/// The results for all operands on which the op does not fail, unsaturated. A
/// unary op ignores `B`. Constant operands give a constant.
Interval evaluate(Opcode Code, const Interval &A, const Interval &B);

} // namespace sbf::kernel

#endif // SBF_DIALECT_KERNEL_ANALYSIS_RANGE_H

//===- Arithmetic.h - Python's operations on machine integers ---*- C++ -*-===//
//
// The operands are valid: no divisor is 0, and no count or radicand negative. A
// result with a `Width` is the exact one modulo 2^Width.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_CONVERSION_KERNELTOSTANDARD_ARITHMETIC_H
#define SBF_CONVERSION_KERNELTOSTANDARD_ARITHMETIC_H

#include "Emitter.h"

namespace sbf::kernel {

/// A wrapped result, and whether it is the exact one.
struct Wrapped {
  mlir::Value Bits;
  mlir::Value IsExact;
};

Number emitMagnitude(Emitter &E, const Number &N);
Number emitBitLength(Emitter &E, const Number &N);
Number emitBitCount(Emitter &E, const Number &N);
Number emitIsqrt(Emitter &E, const Number &N);

mlir::Value emitToFloat(Emitter &E, const Number &N);

mlir::Value emitShl(Emitter &E, mlir::Value Bits, const Number &Count);
mlir::Value emitShr(Emitter &E, mlir::Value Bits, const Number &Count,
                    bool Signed);

/// `Code` is `FloorDiv`, `CeilDiv` or `TruncDiv`.
mlir::Value emitDivide(Emitter &E, Opcode Code, const Number &A,
                       const Number &B, unsigned Width);
mlir::Value emitModulo(Emitter &E, const Number &A, const Number &B,
                       unsigned Width);

mlir::Value emitWrappingPower(Emitter &E, mlir::Value Base,
                              const Number &Exponent);
/// The power in the word with range `Word`. Goes to `GiveUp` if it needs more.
mlir::Value emitWordPower(Emitter &E, const Number &Base,
                          const Number &Exponent, const Interval &Word,
                          mlir::Block *GiveUp);
/// The whole power. Fails with OverflowError if it is not representable.
Number emitPower(Emitter &E, const Number &Base, const Number &Exponent);

/// A sum, difference, product or left shift in the type with range `Machine`,
/// which for all but a shift holds both operands.
Wrapped emitWithOverflow(Emitter &E, Opcode Code, const Number &A,
                         const Number &B, const Interval &Machine);

/// Fails with OverflowError unless `N` is representable.
Number requireRepresentable(Emitter &E, const Number &N);

} // namespace sbf::kernel

#endif // SBF_CONVERSION_KERNELTOSTANDARD_ARITHMETIC_H

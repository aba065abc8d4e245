// formats.h - Unpacks and rounds IEEE 754 numbers, held as words.
//
// Each routine is written once, for a `Format` that inlining makes constant.
// Rounding is to nearest, ties to even, and there are no exception flags.

#ifndef SBF_HELPERS_FORMATS_H
#define SBF_HELPERS_FORMATS_H

#include "words.h"

typedef struct {
  int fraction, exponent; // The widths of the fields.
} Format;

#define FORMAT_f16 ((Format){10, 5})
#define FORMAT_bf16 ((Format){7, 8})
#define FORMAT_f32 ((Format){23, 8})
#define FORMAT_f64 ((Format){52, 11})

#define UNPACK(...) __VA_ARGS__
#define VARIANT(name, type, parameters, arguments)                             \
  u64 __sbf_##name##_##type parameters {                                       \
    return name(FORMAT_##type, UNPACK arguments);                              \
  }

#define FOR_EACH_FORMAT(DEFINE, name, ...)                                     \
  DEFINE(name, f16 __VA_OPT__(, ) __VA_ARGS__)                                 \
  DEFINE(name, bf16 __VA_OPT__(, ) __VA_ARGS__)                                \
  DEFINE(name, f32 __VA_OPT__(, ) __VA_ARGS__)                                 \
  DEFINE(name, f64 __VA_OPT__(, ) __VA_ARGS__)

// Defines `__sbf_NAME_f32` and its like, which rules call as
// `@__sbf_NAME[f32]`.
#define EXPORT(name, parameters, arguments)                                    \
  FOR_EACH_FORMAT(VARIANT, name, parameters, arguments)

INLINE u64 bit(int place) { return 1UL << place; }
INLINE u64 sign_bit(Format f) { return bit(f.fraction + f.exponent); }
INLINE i64 top_exponent(Format f) { return bit(f.exponent) - 1; }
INLINE i64 bias(Format f) { return top_exponent(f) / 2; }
INLINE u64 infinity(Format f) { return top_exponent(f) << f.fraction; }
INLINE u64 quiet(Format f, u64 x) { return x | bit(f.fraction - 1); }
INLINE u64 invalid(Format f) { return quiet(f, infinity(f)); }

INLINE u64 magnitude(Format f, u64 x) { return x & (sign_bit(f) - 1); }
INLINE int is_nan(Format f, u64 x) { return magnitude(f, x) > infinity(f); }
INLINE int is_zero(Format f, u64 x) { return magnitude(f, x) == 0; }
INLINE i64 exponent_of(Format f, u64 x) {
  return x >> f.fraction & top_exponent(f);
}

INLINE int is_negative(Format f, u64 x) { return (x & sign_bit(f)) != 0; }

// Of a normal number.
INLINE u64 significand_of(Format f, u64 x) {
  return (x & (bit(f.fraction) - 1)) | bit(f.fraction);
}

// A finite number other than zero: significand * 2^(exponent + 1 - bias -
// fraction). The exponent is one less than the field, as the significand's
// leading bit adds one when they are packed.
typedef struct {
  i64 exponent;
  u64 significand;
} Unpacked;

INLINE Unpacked unpack_normal(Format f, u64 x) {
  return (Unpacked){exponent_of(f, x) - 1, significand_of(f, x)};
}

INLINE int is_normal(Format f, Unpacked x) {
  return (u64)x.exponent < (u64)top_exponent(f) - 1;
}

INLINE int is_special(Format f, u64 x) {
  return magnitude(f, x) - 1 >= infinity(f) - 1;
}

// Needs `!is_special(f, x)`.
INLINE Unpacked unpack(Format f, u64 x) {
  if (exponent_of(f, x) != 0)
    return unpack_normal(f, x);
  // Subnormals are rare, and a loop is short.
  Unpacked result = {0, magnitude(f, x)};
  do {
    --result.exponent;
    result.significand *= 2;
  } while (result.significand >> f.fraction == 0);
  return result;
}

// Keeps in the lowest bit whether any that were dropped were set.
INLINE u64 shift_right_sticky(u64 x, u64 count) {
  u64 kept = x >> count;
  return kept << count == x ? kept : kept | 1;
}

// Rounds a significand with `guard` bits below its last, and its leading bit in
// place. `rest` is zero only if nothing lies below those.
INLINE u64 round_and_pack(Format f, u64 sign, i64 exponent, u64 significand,
                          int guard, u64 rest) {
  if (UNLIKELY((u64)exponent >= (u64)top_exponent(f) - 1)) {
    if (exponent > 0)
      return sign | infinity(f);
    if (exponent < -63)
      return sign;
    significand = shift_right_sticky(significand, -exponent);
    exponent = 0;
  }
  significand += bit(guard - 1);
  u64 packed = sign + (exponent << f.fraction) + (significand >> guard);
  if (LIKELY(significand & (bit(guard) - 1)))
    return packed;
  return rest ? packed : packed & ~1UL;
}

// The same for a significand below 2^63 whose leading bit is anywhere, and with
// the exponent that it would have if that were bit 62.
INLINE u64 normalize_and_pack(Format f, u64 sign, i64 exponent,
                              u64 significand) {
  u64 count = __builtin_clzl(significand) - 1;
  return round_and_pack(f, sign, exponent - count, significand << count,
                        62 - f.fraction, 0);
}

#endif

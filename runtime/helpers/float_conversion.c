// float_conversion.c - Between formats, integers and whole numbers.

#include "formats.h"

// value * 2^scale
INLINE u64 from_integer(Format f, i64 value, i64 scale) {
  u64 sign = 0, size = value;
  if (value <= 0) {
    if (value == 0)
      return 0;
    sign = sign_bit(f);
    size = -size;
    if (UNLIKELY((i64)size < 0))
      size /= 2, ++scale;
  }
  return normalize_and_pack(f, sign, scale + bias(f) + 61, size);
}

// Truncates. The result must fit 64 bits, signed or unsigned.
INLINE u64 to_integer(Format f, u64 a) {
  u64 count = bias(f) + 63 - exponent_of(f, a);
  if (count > 63)
    return 0;
  u64 size = (a << (63 - f.fraction) | bit(63)) >> count;
  return a & sign_bit(f) ? -size : size;
}

// a * 2^scale
INLINE u64 rescale(Format f, u64 a, i64 scale) {
  if (is_special(f, a))
    return is_nan(f, a) ? quiet(f, a) : a;
  Unpacked x = unpack(f, a);
  return round_and_pack(f, a & sign_bit(f), x.exponent + scale,
                        x.significand << 2, 2, 0);
}

// The scale at which a finite number other than zero is from 1/2 up to 1.
INLINE u64 scale_of(Format f, u64 a) {
  return is_special(f, a) ? 0 : unpack(f, a).exponent + 2 - bias(f);
}

INLINE u64 convert(Format from, Format to, u64 a) {
  u64 sign = a >> (from.fraction + from.exponent)
                      << (to.fraction + to.exponent);
  int growth = to.fraction - from.fraction;
  Unpacked x = unpack_normal(from, a);
  if (UNLIKELY(!is_normal(from, x))) {
    if (is_nan(from, a)) {
      u64 payload = a & (bit(from.fraction) - 1);
      return sign | invalid(to) |
             (growth > 0 ? payload << growth : payload >> -growth);
    }
    if (is_special(from, a))
      return is_zero(from, a) ? sign : sign | infinity(to);
    x = unpack(from, a);
  }
  x.exponent += bias(to) - bias(from);
  if (growth < 0)
    return round_and_pack(to, sign, x.exponent, x.significand, -growth, 0);
  if (to.exponent == from.exponent)
    return a << growth;
  return sign + (x.exponent << to.fraction) + (x.significand << growth);
}

// In the order of the rule that calls `to_whole`.
enum { TOWARD_ZERO, DOWN, UP, NEAREST_AWAY, NEAREST_EVEN };

INLINE u64 to_whole(Format f, u64 a, u64 mode) {
  i64 exponent = exponent_of(f, a) - bias(f);
  if (exponent >= f.fraction)
    return is_nan(f, a) ? quiet(f, a) : a;
  u64 sign = a & sign_bit(f), one = bias(f) << f.fraction;
  int is_outward = mode == (sign ? DOWN : UP);
  if (exponent < 0) {
    u64 half = one - bit(f.fraction);
    u64 least = mode == NEAREST_AWAY   ? half
                : mode == NEAREST_EVEN ? half + 1
                : is_outward           ? 1
                                       : one;
    return magnitude(f, a) >= least ? sign | one : sign;
  }
  // A carry out of the fraction rightly raises the exponent.
  u64 unit = bit(f.fraction) >> exponent;
  if (is_outward)
    a += unit - 1;
  else if (mode >= NEAREST_AWAY)
    a += unit / 2 - (mode == NEAREST_EVEN && !(a & unit));
  return a & -unit;
}

EXPORT(from_integer, (i64 value, i64 scale), (value, scale))
EXPORT(to_integer, (u64 a), (a))
EXPORT(rescale, (u64 a, i64 scale), (a, scale))
EXPORT(scale_of, (u64 a), (a))
EXPORT(to_whole, (u64 a, u64 mode), (a, mode))

#define EXPORT_PAIR(small, large)                                              \
  u64 __sbf_convert_##small##_##large(u64 a) {                                 \
    return convert(FORMAT_##small, FORMAT_##large, a);                         \
  }                                                                            \
  u64 __sbf_convert_##large##_##small(u64 a) {                                 \
    return convert(FORMAT_##large, FORMAT_##small, a);                         \
  }

EXPORT_PAIR(f16, f32)
EXPORT_PAIR(f16, f64)
EXPORT_PAIR(bf16, f32)
EXPORT_PAIR(bf16, f64)
EXPORT_PAIR(f32, f64)

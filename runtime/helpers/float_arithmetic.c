// float_arithmetic.c - Correctly rounded sums, products, quotients and roots.
//
// The common operations have a short path for operands that can neither
// overflow nor underflow, and call a general routine for the rest. A NaN
// operand comes back quieted. Bits above the format's may be set.

#include "formats.h"

typedef u64 Routine(u64, u64);

//===--- Sums -------------------------------------------------------------===//

INLINE u64 add_any(Format f, u64 a, u64 b) {
  u64 large = a, small = b;
  if (magnitude(f, a) < magnitude(f, b))
    large = b, small = a;
  if (is_nan(f, large))
    return quiet(f, large);
  if (is_zero(f, small))
    return is_zero(f, large) ? a & b : large;
  if ((a ^ b) == sign_bit(f))
    return magnitude(f, a) == infinity(f) ? invalid(f) : 0;
  if (magnitude(f, large) == infinity(f))
    return large;
  Unpacked x = unpack(f, large), y = unpack(f, small);
  u64 distance = x.exponent - y.exponent;
  if (distance > 63)
    return large;
  u64 sum = x.significand << (61 - f.fraction);
  u64 part = shift_right_sticky(y.significand << (61 - f.fraction), distance);
  sum = (a ^ b) & sign_bit(f) ? sum - part : sum + part;
  return normalize_and_pack(f, large & sign_bit(f), x.exponent + 1, sum);
}

// Adds `significand`, rounded, to the sign and the exponent less one in `top`.
INLINE u64 round_onto(Format f, u64 top, u64 significand, int guard) {
  significand += bit(guard - 1);
  if (UNLIKELY((significand & (bit(guard) - 1)) == 0))
    significand &= ~bit(guard);
  return (top << f.fraction) + (significand >> guard);
}

// The fields are those of the exponents, and the larger is first.
INLINE u64 add_ordered(Format f, u64 large, u64 small, u64 large_field,
                       u64 small_field, Routine *general) {
  if (UNLIKELY(small_field < (u64)f.fraction + 2) ||
      UNLIKELY(large_field == (u64)top_exponent(f)))
    return general(large, small);
  u64 distance = large_field - small_field;
  if (distance > (u64)f.fraction + 2)
    return large;

  // In the short formats, the guard bits hold all of the smaller operand.
  int guard = f.fraction < 28 ? f.fraction + 3 : 10;
  u64 sum = significand_of(f, large) << guard;
  u64 part = significand_of(f, small) << guard;
  part = f.fraction < 28 || distance <= (u64)guard
             ? part >> distance
             : shift_right_sticky(part, distance);
  u64 top = large >> f.fraction, leading = bit(f.fraction + guard);
  if (!is_negative(f, large ^ small)) {
    sum += part;
    if (sum < 2 * leading)
      return round_onto(f, top - 1, sum, guard);
    if (UNLIKELY(large_field == (u64)top_exponent(f) - 1))
      return (top + 1) << f.fraction;
    return round_onto(f, top, sum, guard + 1);
  }
  sum -= part;
  if (sum >= leading)
    return round_onto(f, top - 1, sum, guard);
  if (sum >= leading / 2)
    return round_onto(f, top - 2, sum, guard - 1);
  if (sum == 0)
    return 0;
  // So much has cancelled that the rest is exact.
  u64 count = __builtin_clzl(sum) - __builtin_clzl(leading);
  return ((top - 1 - count) << f.fraction) + (sum << count >> guard);
}

INLINE u64 add(Format f, u64 a, u64 b, Routine *general) {
  int is_word = sign_bit(f) == bit(63), down = f.fraction + is_word;
  u64 x = is_word ? a << 1 : magnitude(f, a),
      y = is_word ? b << 1 : magnitude(f, b);
  if (x < y) {
    u64 first = a, size = x;
    a = b, x = y, b = first, y = size;
  }
  return add_ordered(f, a, b, x >> down, y >> down, general);
}

//===--- Products and quotients -------------------------------------------===//

// Needs an operand that is zero, infinite or NaN.
INLINE u64 multiply_special(Format f, u64 a, u64 b) {
  if (is_nan(f, a))
    return quiet(f, a);
  if (is_nan(f, b))
    return quiet(f, b);
  u64 sign = (a ^ b) & sign_bit(f);
  if (magnitude(f, a) != infinity(f) && magnitude(f, b) != infinity(f))
    return sign;
  return is_zero(f, a) || is_zero(f, b) ? invalid(f) : sign | infinity(f);
}

// A significand with guard bits, and whether anything lies below those.
typedef struct {
  u64 bits, rest;
  int guard;
} Inexact;

// The leading bit is in place for a product of 2 or more.
INLINE Inexact multiply_significands(Format f, u64 x, u64 y) {
  if (f.fraction < 28)
    return (Inexact){x * y, 0, f.fraction + 1};
  u64 x0 = low_digit(x), x1 = high_digit(x), y0 = low_digit(y),
      y1 = high_digit(y);
  u64 low = x0 * y0, middle = x1 * y0 + x0 * y1 + high_digit(low);
  return (Inexact){(x1 * y1 << 21) + (middle >> 11), low << 32 | middle << 53,
                   10};
}

// Needs a quotient from 1 up to 2.
INLINE Inexact divide_significands(Format f, u64 rest, u64 by) {
  if (f.fraction < 28) {
    rest <<= f.fraction + 15;
    return (Inexact){rest / by, rest % by, 15};
  }
  // Two estimates that fall just short, so that the remainder, though computed
  // modulo 2^64, is exact.
  u64 top = (by >> 21) + 1;
  u64 upper = (rest << 10) / top;
  rest = (rest << 31) - upper * by;
  u64 lower = (rest << 8) / top;
  rest = (rest << 29) - lower * by;
  return (Inexact){(upper << 29) + lower + rest / by, rest % by, 8};
}

INLINE u64 multiply_any(Format f, u64 a, u64 b) {
  if (is_special(f, a) || is_special(f, b))
    return multiply_special(f, a, b);
  Unpacked x = unpack(f, a), y = unpack(f, b);
  i64 exponent = x.exponent + y.exponent + 2 - bias(f);
  Inexact product = multiply_significands(f, x.significand, y.significand);
  if (product.bits < bit(f.fraction + product.guard)) {
    product.bits *= 2;
    --exponent;
  }
  return round_and_pack(f, (a ^ b) & sign_bit(f), exponent, product.bits,
                        product.guard, product.rest);
}

INLINE u64 divide_any(Format f, u64 a, u64 b) {
  // Zero and infinity are each other's reciprocals.
  if (is_special(f, a) || is_special(f, b))
    return multiply_special(
        f, a, is_special(f, b) && !is_nan(f, b) ? b ^ infinity(f) : b);
  Unpacked x = unpack(f, a), y = unpack(f, b);
  i64 exponent = x.exponent - y.exponent + bias(f) - 1;
  if (x.significand < y.significand) {
    x.significand *= 2;
    --exponent;
  }
  Inexact quotient = divide_significands(f, x.significand, y.significand);
  return round_and_pack(f, (a ^ b) & sign_bit(f), exponent, quotient.bits,
                        quotient.guard, quotient.rest);
}

// Whether the exponents are so near 0 that the product and the quotient are
// normal. Adding or subtracting the operands' top fields then gives the sign
// too.
INLINE int are_moderate(Format f, u64 a, u64 b) {
  if (f.exponent > 8) {
    u64 least = 3 * bit(f.exponent - 3);
    u64 either = ((a >> f.fraction) - least) | ((b >> f.fraction) - least);
    return LIKELY((either & 3 * bit(f.exponent - 2)) == 0);
  }
  u64 reach = (bias(f) - 3) / 2, least = (bias(f) - reach) << f.fraction;
  u64 span = (2 * reach + 1) << f.fraction;
  return LIKELY(magnitude(f, a - least) < span) &&
         LIKELY(magnitude(f, b - least) < span);
}

INLINE u64 multiply(Format f, u64 a, u64 b, Routine *general) {
  if (!are_moderate(f, a, b))
    return general(a, b);
  Inexact product =
      multiply_significands(f, significand_of(f, a), significand_of(f, b));
  u64 top = (a >> f.fraction) + (b >> f.fraction) - bias(f);
  // A tie must not be taken for one by the guard bits alone.
  if (f.fraction >= 28 &&
      UNLIKELY((product.bits & (bit(product.guard - 2) - 1)) == 0) &&
      product.rest)
    product.bits |= 1;
  if (product.bits < bit(f.fraction + product.guard))
    return round_onto(f, top - 1, product.bits, product.guard - 1);
  return round_onto(f, top, product.bits, product.guard);
}

INLINE u64 divide(Format f, u64 a, u64 b, Routine *general) {
  if (!are_moderate(f, a, b))
    return general(a, b);
  u64 x = significand_of(f, a), y = significand_of(f, b);
  u64 top = (a >> f.fraction) - (b >> f.fraction) + bias(f) - 1;
  if (x < y) {
    x *= 2;
    --top;
  }
  // A quotient that is normal is never a tie.
  Inexact quotient = divide_significands(f, x, y);
  return (top << f.fraction) +
         ((quotient.bits + bit(quotient.guard - 1)) >> quotient.guard);
}

//===--- The rest ---------------------------------------------------------===//

// What C calls fmod, which is exact.
INLINE u64 reduce(Format f, u64 a, u64 b) {
  if (is_nan(f, a) || is_nan(f, b))
    return quiet(f, is_nan(f, a) ? a : b);
  if (magnitude(f, a) == infinity(f) || is_zero(f, b))
    return invalid(f);
  if (magnitude(f, a) < magnitude(f, b))
    return a;
  Unpacked x = unpack(f, a), y = unpack(f, b);
  u64 rest = x.significand, distance = x.exponent - y.exponent;
  u64 room = 63 - f.fraction, sign = a & sign_bit(f);
  for (; distance > room; distance -= room)
    rest = (rest << room) % y.significand;
  rest = (rest << distance) % y.significand;
  return rest ? normalize_and_pack(f, sign, y.exponent + room - 1, rest) : sign;
}

INLINE u64 square_root(Format f, u64 a) {
  if (UNLIKELY(a - 1 >= infinity(f) - 1)) {
    if (is_nan(f, a))
      return quiet(f, a);
    return a > sign_bit(f) ? invalid(f) : a;
  }
  Unpacked x = unpack(f, a);
  i64 doubled = x.exponent + bias(f) - 1;
  u64 square = x.significand << (62 - f.fraction) << (doubled & 1);
  // Newton's steps, from above. Four leave it at most one too large.
  u64 root = (square >> 33) + bit(31);
  root = (root + square / root) / 2;
  root = (root + square / root) / 2;
  root = (root + square / root) / 2;
  root = (root + square / root) / 2;
  if (root > square / root)
    --root;
  i64 rest = square - root * root;
  if (f.fraction < 28)
    return round_and_pack(f, 0, doubled >> 1, root, 31 - f.fraction, rest);
  root = (root << 25) + (rest << 24) / root;
  rest = (square << 50) - root * root;
  if (rest < 0)
    --root;
  return round_and_pack(f, 0, doubled >> 1, root, 4, rest);
}

// a * b + c, rounded once.
INLINE u64 fuse(Format f, u64 a, u64 b, u64 c) {
  if (is_special(f, a) || is_special(f, b)) {
    u64 product = multiply_special(f, a, b);
    if (is_nan(f, product) || is_nan(f, c))
      return quiet(f, is_nan(f, product) ? product : c);
    if (is_zero(f, product))
      return is_zero(f, c) ? product & c : c;
    return (product ^ c) == sign_bit(f) ? invalid(f) : product;
  }
  if (magnitude(f, c) >= infinity(f))
    return is_nan(f, c) ? quiet(f, c) : c;

  // Both terms have their units at bit 124, and many zeros below their last.
  Unpacked x = unpack(f, a), y = unpack(f, b);
  u128 sum = (u128)x.significand * y.significand << (124 - 2 * f.fraction);
  i64 exponent = x.exponent + y.exponent + 1 - bias(f);
  u64 sign = (a ^ b) & sign_bit(f);
  if (!is_zero(f, c)) {
    Unpacked z = unpack(f, c);
    u128 part = (u128)z.significand << (124 - f.fraction);
    int is_difference = sign != (c & sign_bit(f));
    i64 distance = exponent - z.exponent;
    if (distance < 0) {
      u128 product = sum;
      sum = part, part = product;
      exponent = z.exponent, distance = -distance, sign = c & sign_bit(f);
    }
    u128 kept = distance > 127 ? 0 : part >> distance;
    part = kept | (distance > 127 || kept << distance != part);
    if (!is_difference)
      sum += part;
    else if (sum > part)
      sum -= part;
    else if (sum == part)
      return 0;
    else
      sum = part - sum, sign ^= sign_bit(f);
  }
  u64 count = __builtin_clzg(sum) - 1;
  sum <<= count;
  return round_and_pack(f, sign, exponent + 2 - count, sum >> 64,
                        62 - f.fraction, sum);
}

#define WITH_SHORT_PATH(name, type)                                            \
  __attribute__((noinline)) VARIANT(name##_any, type, (u64 a, u64 b), (a, b))  \
      VARIANT(name, type, (u64 a, u64 b), (a, b, __sbf_##name##_any_##type))

FOR_EACH_FORMAT(WITH_SHORT_PATH, add)
FOR_EACH_FORMAT(WITH_SHORT_PATH, multiply)
FOR_EACH_FORMAT(WITH_SHORT_PATH, divide)
EXPORT(reduce, (u64 a, u64 b), (a, b))
EXPORT(square_root, (u64 a), (a))
EXPORT(fuse, (u64 a, u64 b, u64 c), (a, b, c))

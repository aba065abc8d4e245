// float_arithmetic.c - Correctly rounded sums, products, quotients and roots.
//
// Normal operands pass one test each. A NaN operand comes back quieted, the
// first if there are two.

#include "formats.h"

INLINE u64 add(Format f, u64 a, u64 b) {
  int unused = 64 - f.fraction - f.exponent;
  u64 large = a, small = b;
  if (a << unused < b << unused)
    large = b, small = a;
  Unpacked x = unpack_normal(f, large), y = unpack_normal(f, small);
  if (UNLIKELY(x.exponent == top_exponent(f) - 1)) {
    if (is_nan(f, large))
      return quiet(f, is_nan(f, a) ? a : b);
    return (a ^ b) == sign_bit(f) ? invalid(f) : large;
  }
  if (UNLIKELY(y.exponent < 0)) {
    if (is_zero(f, small))
      return is_zero(f, large) ? a & b : large;
    y = (Unpacked){0, magnitude(f, small)};
    if (x.exponent < 0)
      x = (Unpacked){0, magnitude(f, large)};
  }
  u64 distance = x.exponent - y.exponent;
  if (distance > (u64)f.fraction + 2)
    return large;

  // In the short formats, the guard bits hold all of the smaller operand.
  int is_short = f.fraction < 28, guard = is_short ? 30 : 9;
  u64 sum = x.significand << guard, part = y.significand << guard;
  part = is_short ? part >> distance : shift_right_sticky(part, distance);
  u64 sign = large & sign_bit(f), leading = bit(f.fraction + guard + 1);
  if ((a ^ b) & sign_bit(f)) {
    sum = (sum - part) * 2;
    if (UNLIKELY(sum < leading / 2)) {
      if (sum == 0)
        return 0;
      u64 count = __builtin_clzl(sum) - __builtin_clzl(leading);
      sum <<= count;
      x.exponent -= count;
    }
  } else {
    sum += part;
    ++x.exponent;
    if (UNLIKELY(sum < leading / 2))
      return large + magnitude(f, small);
  }
  if (sum < leading) {
    sum *= 2;
    --x.exponent;
  }
  return round_and_pack(f, sign, x.exponent, sum, guard + 1, 0);
}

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

INLINE u64 multiply(Format f, u64 a, u64 b) {
  Unpacked x = unpack_normal(f, a), y = unpack_normal(f, b);
  if (UNLIKELY(!is_normal(f, x)) || UNLIKELY(!is_normal(f, y))) {
    if (is_special(f, a) || is_special(f, b))
      return multiply_special(f, a, b);
    x = unpack(f, a);
    y = unpack(f, b);
  }
  i64 exponent = x.exponent + y.exponent + 2 - bias(f);
  u64 product = x.significand * y.significand, rest = 0;
  int guard = f.fraction + 1;
  if (f.fraction > 30) {
    u64 x0 = low_digit(x.significand), x1 = high_digit(x.significand);
    u64 y0 = low_digit(y.significand), y1 = high_digit(y.significand);
    u64 low = x0 * y0, middle = x1 * y0 + x0 * y1 + high_digit(low);
    product = (x1 * y1 << 21) + (middle >> 11);
    rest = low << 32 | middle << 53;
    guard = 10;
  }
  if (product < bit(f.fraction + guard)) {
    product *= 2;
    --exponent;
  }
  return round_and_pack(f, (a ^ b) & sign_bit(f), exponent, product, guard,
                        rest);
}

INLINE u64 divide(Format f, u64 a, u64 b) {
  Unpacked x = unpack_normal(f, a), y = unpack_normal(f, b);
  if (UNLIKELY(!is_normal(f, x)) || UNLIKELY(!is_normal(f, y))) {
    // Zero and infinity are each other's reciprocals.
    if (is_special(f, a) || is_special(f, b))
      return multiply_special(
          f, a, is_special(f, b) && !is_nan(f, b) ? b ^ infinity(f) : b);
    x = unpack(f, a);
    y = unpack(f, b);
  }
  u64 sign = (a ^ b) & sign_bit(f), rest = x.significand, by = y.significand;
  i64 exponent = x.exponent - y.exponent + bias(f) - 1;
  if (rest < by) {
    rest *= 2;
    --exponent;
  }
  if (f.fraction < 28) {
    rest <<= f.fraction + 15;
    return round_and_pack(f, sign, exponent, rest / by, 15, rest % by);
  }
  // Two estimates that fall just short, so that the remainder, though computed
  // modulo 2^64, is exact.
  u64 top = (by >> 21) + 1;
  u64 upper = (rest << 10) / top;
  rest = (rest << 31) - upper * by;
  u64 lower = (rest << 8) / top;
  rest = (rest << 29) - lower * by;
  return round_and_pack(f, sign, exponent, (upper << 29) + lower + rest / by, 8,
                        rest % by);
}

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

EXPORT(add, (u64 a, u64 b), (a, b))
EXPORT(multiply, (u64 a, u64 b), (a, b))
EXPORT(divide, (u64 a, u64 b), (a, b))
EXPORT(reduce, (u64 a, u64 b), (a, b))
EXPORT(square_root, (u64 a), (a))
EXPORT(fuse, (u64 a, u64 b, u64 c), (a, b, c))

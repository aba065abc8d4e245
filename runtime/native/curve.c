// curve.c - Whether 32 bytes are an Ed25519 point, off chain. Numbers modulo
// PRIME are kept below 2^256, and are not reduced further.

#include "portable.h"

typedef unsigned _BitInt(256) Element;
typedef unsigned _BitInt(512) Product;

#define PRIME (((Element)1 << 255) - 19)

// `*x * *y + addend`. 2^256 is 38 more than a multiple of PRIME.
static __attribute__((noinline)) void multiply_add(Element *x, const Element *y,
                                                   const Element *addend) {
  Product sum = (Product)*x * *y + *addend;
  while (sum >> 256)
    sum = (sum >> 256) * 38 + (Element)sum;
  *x = sum;
}

// The compiler refuses every other curve.
u64 sol_curve_validate_point(u64 curve, const u8 *point) {
  static const Element ZERO = 0, SCALE = 121666, MINUS_SCALE = PRIME - 121666,
                       MINUS_SLOPE = PRIME - 121665;
  Element y;
  __builtin_memcpy(&y, point, sizeof y);
  y = y << 1 >> 1;
  multiply_add(&y, &y, &ZERO);
  // A point has this y if (y^2 - 1) / (d y^2 + 1) is a square, where d is
  // -121665 / 121666. So is the product of the two, each times 121666.
  Element base = y, below = y;
  multiply_add(&base, &SCALE, &MINUS_SCALE);
  multiply_add(&below, &MINUS_SLOPE, &SCALE);
  multiply_add(&base, &below, &ZERO);

  // Euler's criterion: this power is -1 for all but the squares.
  Element power = 1;
  for (Element exponent = PRIME / 2; exponent; exponent >>= 1) {
    if (exponent & 1)
      multiply_add(&power, &base, &ZERO);
    multiply_add(&base, &base, &ZERO);
  }
  return power == PRIME - 1 || power == 2 * PRIME - 1;
}

// The kernels of measured.py, with the same checks and the same signatures.

#include <stddef.h>
#include <stdint.h>

typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef unsigned _BitInt(192) u192;

enum { OVERFLOW = 5900, ZERO_DIVISION = 5901, ASSERTION = 5904 };

u64 gcd(u64 a, u64 b, u64 *result) {
  while (b) {
    u64 rest = a % b;
    a = b;
    b = rest;
  }
  *result = a;
  return 0;
}

u64 share(u64 amount, u64 part, u64 whole, u64 *result) {
  if (!whole)
    return ZERO_DIVISION;
  u128 quotient = (u128)amount * part / whole;
  if (quotient >> 64)
    return OVERFLOW;
  *result = quotient;
  return 0;
}

u64 swap_out(u64 amount, u64 reserve_in, u64 reserve_out, uint16_t fee_bps,
             u64 *result) {
  if (fee_bps > 10000)
    return ASSERTION;
  u128 net = (u128)amount * (10000 - fee_bps);
  u128 divisor = (u128)reserve_in * 10000 + net, product;
  if (!divisor)
    return ZERO_DIVISION;
  // clang divides wider integers bit by bit, so they are kept for the rare
  // case.
  *result = __builtin_mul_overflow(net, (u128)reserve_out, &product)
                ? (u192)net * reserve_out / divisor
                : product / divisor;
  return 0;
}

u64 curve(double x, double y, double *result) {
  if (y + 1.0 == 0)
    return ZERO_DIVISION;
  double value = ((0.25 * x + 0.5) * x + y) * x / (y + 1.0);
  *result = value == value ? value : __builtin_nan("");
  return 0;
}

u64 collatz(u64 number, uint32_t *result) {
  uint32_t steps = 0;
  while (number > 1) {
    if (!(number & 1))
      number >>= 1;
    else if (__builtin_mul_overflow(number, 3, &number) ||
             __builtin_add_overflow(number, 1, &number))
      return OVERFLOW;
    if (__builtin_add_overflow(steps, 1, &steps))
      return OVERFLOW;
  }
  *result = steps;
  return 0;
}

u64 fnv1a(const uint8_t *data, size_t length, u64 *result) {
  u64 state = 0xCBF29CE484222325;
  for (size_t index = 0; index != length; ++index)
    state = (state ^ data[index]) * 0x100000001B3;
  *result = state;
  return 0;
}

u64 sort(u64 *restrict items) {
  for (size_t end = 1; end != 32; ++end) {
    u64 item = items[end];
    size_t place = end;
    for (; place > 0 && items[place - 1] > item; --place)
      items[place] = items[place - 1];
    items[place] = item;
  }
  return 0;
}

u64 dot(const u64 *prices, const u64 *sizes, u64 *result) {
  u64 total = 0, value;
  for (size_t index = 0; index != 32; ++index)
    if (__builtin_mul_overflow(prices[index], sizes[index], &value) ||
        __builtin_add_overflow(total, value, &total))
      return OVERFLOW;
  *result = total;
  return 0;
}

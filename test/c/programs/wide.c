// Integers wider than a register.

#include "test.h"

typedef unsigned __int128 u128;
typedef __int128 i128;

#define SHOW_WIDE(value) (SHOW(value), SHOW((value) >> 64))

static NOINLINE u128 join(uint64_t high, uint64_t low) {
  return (u128)high << 64 | low;
}

static NOINLINE i128 scale(int first, i128 a, i128 b, i128 c) {
  return a / b + c % first;
}

static void test(uint64_t a, uint64_t b) {
  u128 x = join(a, b), y = join(b >> a % 64 >> 1, a);
  SHOW_WIDE(x + y);
  SHOW_WIDE(x - y);
  SHOW_WIDE(x * y);
  SHOW_WIDE((u128)a * b);
  SHOW_WIDE((i128)(int64_t)a * (int64_t)b);
  SHOW_WIDE(x << b % 128);
  SHOW_WIDE(x >> b % 128);
  SHOW_WIDE((i128)x >> a % 128);
  SHOW((x < y) + 2 * ((i128)x < (i128)y) + 4 * (x == y));
  SHOW_WIDE(x / 1000000000000000000);
  if (y) {
    SHOW_WIDE(x / y);
    SHOW_WIDE(x % y);
    SHOW_WIDE((i128)x % (i128)y);
    SHOW_WIDE(scale(-7, (i128)x >> 1, -(i128)y, x));
  }
  if (b)
    SHOW_WIDE((u128)a * a / b);

  unsigned _BitInt(200) large = (unsigned _BitInt(200))x * y + a;
  SHOW_WIDE(large >> 100);
  SHOW_WIDE(large / (y | 1));
  _BitInt(77) odd = (_BitInt(77))x;
  SHOW_WIDE(odd / 3);
  SHOW((_BitInt(19))a >> 3);
}

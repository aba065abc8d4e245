// Every integer operator at every width up to 64 bits.

#include "test.h"

#define OPERATORS(name, U, S, bits)                                            \
  static NOINLINE void name(U a, U b) {                                        \
    S x = (S)a, y = (S)b;                                                      \
    SHOW((U)((uint64_t)a + b));                                                \
    SHOW((U)((uint64_t)a - b));                                                \
    SHOW((U)((uint64_t)a * b));                                                \
    SHOW((S)((uint64_t)a * b));                                                \
    SHOW((U)(-(uint64_t)a));                                                   \
    SHOW((a & b) ^ (U) ~(a | b));                                              \
    SHOW((U)((uint64_t)a << b % bits));                                        \
    SHOW(a >> b % bits);                                                       \
    SHOW(x >> b % bits);                                                       \
    SHOW((a < b) + 2 * (a <= b) + 4 * (x < y) + 8 * (x >= y) + 16 * (a == b)); \
    SHOW(x < y ? x : y);                                                       \
    SHOW(a > b ? a : b);                                                       \
    SHOW(x / 7);                                                               \
    SHOW(x % 8);                                                               \
    SHOW(x / -4);                                                              \
    SHOW(a / 10);                                                              \
    if (b) {                                                                   \
      SHOW(a / b);                                                             \
      SHOW(a % b);                                                             \
    }                                                                          \
    if (y && (y != -1 || a != (U)1 << (bits - 1))) {                           \
      SHOW(x / y);                                                             \
      SHOW(x % y);                                                             \
    }                                                                          \
  }

OPERATORS(bytes, uint8_t, int8_t, 8)
OPERATORS(halves, uint16_t, int16_t, 16)
OPERATORS(words, uint32_t, int32_t, 32)
OPERATORS(doubles, uint64_t, int64_t, 64)

static void test(uint64_t a, uint64_t b) {
  bytes(a, b);
  halves(a, b);
  words(a, b);
  doubles(a, b);

  // Constants that an immediate, being sign-extended, cannot hold.
  SHOW(a & 0x80000000);
  SHOW(a | 0xffffffff);
  SHOW(a + 0x80000000);
  SHOW(0x80000000 - a);
  SHOW(a / 0xfffffff0);
  SHOW(a < 0xffffffff);
  SHOW((uint32_t)a > 0x80000000);
  SHOW((uint32_t)a % 0xfffffff1);
  SHOW(a * 0x9e3779b97f4a7c15);
  SHOW((char)a);
  SHOW((bool)b);
}

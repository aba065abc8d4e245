// Variable-length arrays, over-aligned locals, and more values than registers.

#include "test.h"

static NOINLINE uint64_t churn(volatile uint8_t *bytes, size_t count,
                               uint64_t seed) {
  volatile uint8_t own[64];
  for (size_t i = 0; i < count; i += 13)
    own[i % 64] = bytes[i] = seed + i;
  return own[0];
}

static NOINLINE uint64_t digest(volatile uint8_t *bytes, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i += 13)
    sum = sum * 33 + bytes[i];
  return sum;
}

static NOINLINE uint64_t nested(int depth, size_t count, uint64_t seed) {
  uint8_t bytes[count];
  churn(bytes, count, seed);
  uint64_t inner = depth ? nested(depth - 1, count / 2 + 1, seed + 1) : 0;
  return inner + digest(bytes, count);
}

static NOINLINE uint64_t repeated(size_t count) {
  uint64_t sum = 0;
  // Each round must give its array back.
  for (int round = 0; round < 300; ++round) {
    uint8_t bytes[count + round % 3];
    sum += churn(bytes, 1, round) + bytes[0];
  }
  return sum;
}

static NOINLINE uint64_t crowded(const volatile uint64_t *in) {
  uint64_t a = in[0], b = in[1], c = in[0] + 1, d = in[1] * 3, e = in[0] ^ 5,
           f = in[1] - 7;
  uint64_t g = in[0] * 9, h = in[1] | 2, i = in[0] >> 3, j = in[1] << 4,
           k = ~in[0], l = -in[1];
  for (int round = 0; round < 5; ++round) {
    a += b, b ^= c, c *= d, d -= e, e += f, f ^= g;
    SHOW(a);
    g *= h, h += i, i ^= j, j -= k, k += l, l ^= a;
  }
  return a + b + c + d + e + f + g + h + i + j + k + l;
}

static void test(uint64_t a, uint64_t b) {
  SHOW(nested(b % 6, a % 1500 + 1, b));
  SHOW(repeated(b % 1000 + 1000));
  SHOW(crowded((uint64_t[]){a, b}));
  _Alignas(128) uint8_t aligned[3];
  volatile uintptr_t address = (uintptr_t)aligned;
  SHOW(address % 128);
}

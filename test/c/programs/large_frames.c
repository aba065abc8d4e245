// Frames and globals of more than a page, which must not overlap each other.

#include "test.h"

static uint32_t table[2000] = {1, 2, 3};

static NOINLINE void fill(volatile uint32_t *words, size_t count,
                          uint32_t seed) {
  for (size_t i = 0; i < count; i += 7)
    words[i] += seed + i;
}

static NOINLINE uint32_t digest(const volatile uint32_t *words, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; i += 7)
    sum = sum * 33 + words[i];
  return sum;
}

static NOINLINE uint64_t deep(int depth, uint64_t a, uint64_t b, uint64_t c,
                              uint64_t d, uint64_t e, uint64_t f) {
  uint32_t words[1300] = {0};
  fill(words, COUNT(words), a);
  uint64_t inner = depth ? deep(depth - 1, f, a, b, c, d, e) : e;
  return inner + f + digest(words, COUNT(words));
}

static void test(uint64_t a, uint64_t b) {
  fill(table, COUNT(table), b);
  SHOW(deep(a % 4, a, b, 1, 2, 3, 4));
  SHOW(digest(table, COUNT(table)));
}

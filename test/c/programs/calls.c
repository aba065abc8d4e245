// Many arguments, aggregates by value, pointers to functions and varargs.

#include "test.h"

#include <stdarg.h>

typedef struct {
  uint8_t tag;
  uint16_t count;
} Small;
typedef struct {
  uint64_t low, high;
} Pair;
typedef struct {
  uint64_t words[11];
  uint8_t last;
} Large;

static NOINLINE uint64_t many(int8_t a, uint16_t b, int32_t c, uint64_t d,
                              int8_t e, uint8_t f, int16_t g, uint32_t h,
                              int64_t i, bool j, int32_t k, uint64_t l,
                              const uint64_t *m) {
  return a + 3UL * b + 5UL * c + 7 * d + 11UL * e + 13UL * f + 17UL * g +
         19UL * h + 23UL * i + 29UL * j + 31UL * k + 37 * l + *m;
}

static NOINLINE uint64_t rotate(int depth, uint64_t a, uint64_t b, uint64_t c,
                                uint64_t d, uint64_t e, uint64_t f,
                                uint64_t g) {
  return depth ? a * rotate(depth - 1, g + 1, a, b, c, d, e, f) + g : a ^ f;
}

static NOINLINE Small bump(Small value) {
  return (Small){value.tag + 1, value.count * 2};
}
static NOINLINE Pair swap(Pair value) { return (Pair){value.high, value.low}; }

static NOINLINE Large mix(int index, Large value, Pair pair, Small small) {
  value.words[index] += pair.low * pair.high;
  value.last ^= small.tag;
  return value;
}

static uint64_t add(uint64_t a, uint64_t b) { return a + b; }
static uint64_t multiply(uint64_t a, uint64_t b) { return a * b; }
static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
static uint64_t (*const operations[])(uint64_t, uint64_t) = {add, multiply,
                                                             larger};

static NOINLINE uint64_t consume(const char *kinds, va_list values) {
  uint64_t sum = 0;
  for (; *kinds; ++kinds)
    sum = sum * 31 + (*kinds == 'i'   ? (uint64_t)va_arg(values, int)
                      : *kinds == 'l' ? va_arg(values, uint64_t)
                      : *kinds == 'p' ? va_arg(values, Pair).high
                                      : va_arg(values, Large).words[10]);
  return sum;
}

static NOINLINE uint64_t variadic(const char *kinds, ...) {
  va_list values, again;
  va_start(values, kinds);
  va_copy(again, values);
  uint64_t result = consume(kinds, values) + 2 * consume(kinds, again);
  va_end(again);
  va_end(values);
  return result;
}

static void test(uint64_t a, uint64_t b) {
  SHOW(many(a, b, a, b, b, a, a, b, a, b & 1, b, a, &b));
  __typeof__(many) *volatile indirect = many;
  SHOW(indirect(b, a, b, a, a, b, b, a, b, a & 1, a, b, &a));
  SHOW(rotate(b % 9, a, b, 3, 4, 5, 6, a - b));

  Small small = bump((Small){a, b});
  Pair pair = swap((Pair){a, b});
  Large large = {.words = {a, [10] = b}, .last = 9};
  Large mixed = mix(a % 11, large, pair, small);
  SHOW(small.tag + small.count);
  SHOW(mixed.words[a % 11] + mixed.last);
  SHOW(large.words[a % 11] + large.last);

  SHOW(operations[a % 3](a, b));
  SHOW(operations[a % 3] == operations[b % 3]);
  SHOW(variadic(""));
  SHOW(variadic("ilpLiiiil", (int)a, b, pair, mixed, 1, -2, (char)b, 4, a));
}

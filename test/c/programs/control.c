// Loops, switches, jumps and recursion.

#include "test.h"

static NOINLINE int dense(unsigned key) {
  int sum = 0;
  switch (key) {
  case 0:
    return 11;
  case 1:
    sum += 5; // Falls through.
  case 2:
    sum += 7;
    break;
  case 3 ... 6:
    sum = key * key;
    break;
  case 7:
    SHOW(key);
    break;
  default:
    sum = -1;
  }
  return sum;
}

static NOINLINE int sparse(int64_t key) {
  switch (key) {
  case INT64_MIN:
    return 1;
  case -128:
    return 2;
  case -1:
    return 3;
  case 63:
    return 4;
  case 0x7fffffff:
    return 5;
  case 0x80000000:
    return 6;
  case 0xffffffff:
    return 7;
  default:
    return 0;
  }
}

static NOINLINE int table(uint8_t key) {
  switch (key) {
  case 0:
    return 31;
  case 1:
    return -28;
  case 2:
    return 310;
  case 3:
    return 30;
  case 4:
    return 77777;
  case 5:
    return 4;
  default:
    return 0;
  }
}

static uint64_t fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static bool isOdd(unsigned n);
static NOINLINE bool isEven(unsigned n) { return n == 0 || isOdd(n - 1); }
static NOINLINE bool isOdd(unsigned n) { return n != 0 && isEven(n - 1); }

static NOINLINE uint64_t interpret(uint64_t code, uint64_t value) {
  static const void *const steps[] = {&&stop, &&add, &&square, &&flip};
  goto *steps[code & 3];
add:
  value += 3;
  goto *steps[(code >>= 2) & 3];
square:
  value *= value;
  goto *steps[(code >>= 2) & 3];
flip:
  value = ~value;
  goto *steps[(code >>= 2) & 3];
stop:
  return value;
}

// A loop with two ways in.
static NOINLINE uint64_t tangled(uint64_t value, int rounds) {
  if (value & 1)
    goto middle;
  while (rounds-- > 0) {
    value = value * 3 + 1;
  middle:
    value ^= value >> 7;
  }
  return value;
}

static void test(uint64_t a, uint64_t b) {
  SHOW(dense(a % 10));
  SHOW(sparse(a));
  SHOW(table(b % 8));
  SHOW(fibonacci(a % 12));
  SHOW(isEven(b % 40));
  SHOW(interpret(a, b));
  SHOW(tangled(a, b % 9));

  uint64_t x = a, y = b;
  while (y) {
    uint64_t rest = x % y;
    x = y;
    y = rest;
  }
  SHOW(x);

  int16_t items[16];
  for (int i = 0; i < 16; ++i)
    items[i] = (a >> 3 * i) ^ (b << i);
  for (int i = 1; i < 16; ++i) {
    int16_t item = items[i];
    int j = i;
    for (; j > 0 && items[j - 1] > item; --j)
      items[j] = items[j - 1];
    items[j] = item;
  }
  for (int i = 15; i >= 0; i -= 3) {
    if (items[i] == 0)
      continue;
    if (items[i] < -30000)
      break;
    SHOW(items[i]);
  }
}

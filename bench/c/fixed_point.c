/* Compound interest, square roots and logarithms in unsigned Q32.32. */
#include "workload.h"

#define ONE (1ULL << 32)

static uint64_t multiply(uint64_t a, uint64_t b) {
  uint64_t low = (uint32_t)a, high = a >> 32;
  return high * b + low * (b >> 32) + (low * (uint32_t)b >> 32);
}

static uint64_t power(uint64_t base, unsigned exponent) {
  uint64_t result = ONE;
  for (; exponent; exponent >>= 1, base = multiply(base, base))
    if (exponent & 1)
      result = multiply(result, base);
  return result;
}

static uint64_t square_root(uint64_t value) {
  uint64_t root = 0;
  for (uint64_t bit = 1ULL << 62; bit; bit >>= 2) {
    uint64_t trial = root + bit;
    root >>= 1;
    if (value >= trial) {
      value -= trial;
      root += bit;
    }
  }
  return root << 16;
}

static uint64_t logarithm(uint64_t value) {
  uint64_t result = 0;
  for (; value >= 2 * ONE; value >>= 1)
    result += ONE;
  for (uint64_t bit = ONE / 2; bit >= ONE >> 16; bit >>= 1) {
    value = multiply(value, value);
    if (value >= 2 * ONE) {
      value >>= 1;
      result += bit;
    }
  }
  return result;
}

static uint64_t work(const uint8_t *data, size_t length) {
  const uint16_t *terms = (const uint16_t *)data;
  uint64_t sum = 0;
  for (size_t i = 0; i + 1 < length / 2; i += 16) {
    uint64_t growth = power(ONE + terms[i] * 8, terms[i + 1]);
    sum = mix(mix(sum, square_root(growth)), logarithm(growth));
  }
  return sum;
}

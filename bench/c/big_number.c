/* Montgomery multiplication of 256-bit numbers in 32-bit limbs. */
#include "workload.h"

enum { LIMBS = 8 };

/* 2^255 - 19, and the negated inverse of its lowest limb. */
static const uint32_t prime[LIMBS] = {0xffffffed, -1U, -1U, -1U,
                                      -1U,        -1U, -1U, 0x7fffffff};
static const uint32_t inverse = 0x286bca1b;

static uint32_t add_product(uint32_t *sum, const uint32_t *number,
                            uint32_t factor) {
  uint64_t carry = 0;
  for (int i = 0; i < LIMBS; i++) {
    carry += sum[i] + (uint64_t)number[i] * factor;
    sum[i] = carry;
    carry >>= 32;
  }
  return carry;
}

static void multiply(uint32_t *left, const uint32_t *right) {
  uint32_t wide[2 * LIMBS] = {0};
  for (int i = 0; i < LIMBS; i++)
    wide[i + LIMBS] = add_product(wide + i, left, right[i]);
  uint64_t carry = 0;
  for (int i = 0; i < LIMBS; i++) {
    carry += add_product(wide + i, prime, wide[i] * inverse);
    carry += wide[i + LIMBS];
    left[i] = carry;
    carry >>= 32;
  }
}

static uint64_t work(const uint8_t *data, size_t length) {
  uint32_t product[LIMBS] = {1};
  for (; length >= 32; data += 32, length -= 32)
    multiply(product, (const uint32_t *)data);
  uint64_t sum = 0;
  for (int i = 0; i < LIMBS; i++)
    sum = mix(sum, product[i]);
  return sum;
}

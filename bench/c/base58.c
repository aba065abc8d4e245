/* Addresses written in base58. */
#include "workload.h"

static const char alphabet[] =
    "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

static uint64_t encode(const uint8_t *key) {
  uint8_t digits[44];
  unsigned count = 0;
  for (unsigned i = 0; i < 32; i++) {
    unsigned carry = key[i];
    for (unsigned j = 0; j < count; j++) {
      carry += digits[j] << 8;
      digits[j] = carry % 58;
      carry /= 58;
    }
    for (; carry; carry /= 58)
      digits[count++] = carry % 58;
  }
  uint64_t sum = 0;
  while (count)
    sum = mix(sum, alphabet[digits[--count]]);
  return sum;
}

static uint64_t work(const uint8_t *data, size_t length) {
  uint64_t sum = 0;
  for (; length >= 256; data += 256, length -= 256)
    sum = mix(sum, encode(data));
  return sum;
}

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ROUND_TRIP(name, fields)                                               \
  struct name {                                                                \
    fields;                                                                    \
  } rust_##name(int8_t, struct name, __int128);                                \
  __attribute__((noinline)) struct name c_##name(                              \
      int8_t before, struct name value, __int128 after) {                      \
    return rust_##name(before, value, after);                                  \
  }

ROUND_TRIP(words, uint64_t a; uint64_t b)
ROUND_TRIP(small, uint32_t a; uint8_t b)
ROUND_TRIP(wide, uint64_t a; unsigned __int128 b)
ROUND_TRIP(bytes, uint8_t a[3])
ROUND_TRIP(single, uint64_t a)
ROUND_TRIP(odd, int32_t a[3])
ROUND_TRIP(large, uint64_t a[9])
ROUND_TRIP(floats, double a; double b)
ROUND_TRIP(real, float a)

uint8_t *repeat(uint8_t byte, size_t count) {
  uint8_t *half = memset(malloc(count / 2), byte, count / 2);
  uint8_t *whole = realloc(half, count);
  memset(whole + count / 2, byte, count - count / 2);
  return whole;
}

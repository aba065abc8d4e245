// Built-ins that count and move bits, and that detect overflow.

#include "test.h"

#define OVERFLOWS(T, a, b)                                                     \
  do {                                                                         \
    T result;                                                                  \
    SHOW(__builtin_add_overflow((T)(a), (T)(b), &result));                     \
    SHOW(__builtin_sub_overflow((T)(a), (T)(b), &result));                     \
    SHOW(__builtin_mul_overflow((T)(a), (T)(b), &result));                     \
    SHOW(result);                                                              \
    SHOW(__builtin_elementwise_add_sat((T)(a), (T)(b)));                       \
    SHOW(__builtin_elementwise_sub_sat((T)(a), (T)(b)));                       \
  } while (0)

static void test(uint64_t a, uint64_t b) {
  SHOW(__builtin_popcountll(a));
  SHOW(__builtin_popcount(a));
  SHOW(__builtin_parityll(b));
  SHOW(__builtin_clzg(a, 64));
  SHOW(__builtin_ctzg(a, 64));
  SHOW(__builtin_clzg((uint32_t)a, 32));
  SHOW(__builtin_ctzg((uint16_t)a, 16));
  SHOW(__builtin_ffsll(b));
  SHOW(__builtin_clrsbll(a));
  SHOW(__builtin_bswap16(a));
  SHOW(__builtin_bswap32(a));
  SHOW(__builtin_bswap64(a));
  SHOW(__builtin_bitreverse8(a));
  SHOW(__builtin_bitreverse64(a));
  SHOW(__builtin_rotateleft8(a, b));
  SHOW(__builtin_rotateleft32(a, b));
  SHOW(__builtin_rotateright64(a, b));
  SHOW(__builtin_rotateleft64(a, 13));
  OVERFLOWS(int8_t, a, b);
  OVERFLOWS(uint16_t, a, b);
  OVERFLOWS(int32_t, a, b);
  OVERFLOWS(uint32_t, a, b);
  OVERFLOWS(int64_t, a, b);
  OVERFLOWS(uint64_t, a, b);
}

// words.h - Arithmetic on 32-bit digits, which the machine multiplies and
// divides exactly.

#ifndef SBF_HELPERS_WORDS_H
#define SBF_HELPERS_WORDS_H

typedef unsigned int u32;
typedef unsigned long u64;
typedef long i64;
typedef unsigned _BitInt(128) u128;

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

INLINE u64 low_digit(u64 word) { return (u32)word; }
INLINE u64 high_digit(u64 word) { return word >> 32; }
INLINE u128 join(u64 high, u64 low) { return (u128)high << 64 | low; }

// Divides `*rest`, followed by `digit`, by `divisor`, which is above `*rest`
// and has its top bit set. Leaves the remainder in `*rest`.
INLINE u64 divide_step(u64 *rest, u64 digit, u64 divisor) {
  u64 quotient = *rest / high_digit(divisor);
  u64 have = *rest % high_digit(divisor) << 32 | digit;
  u64 need = quotient * low_digit(divisor);
  *rest = have - need;
  // The estimate is at most two too large.
  if (have < need) {
    --quotient;
    *rest += divisor;
    if (UNLIKELY(*rest >= divisor)) {
      --quotient;
      *rest += divisor;
    }
  }
  return quotient;
}

#endif

// divide_words.c - Long division in base 2^64, for machines that multiply whole
// words in one step.

#include "words.h"

INLINE u64 shift_in(u64 high, u64 low, u64 count) {
  return join(high, low) << (count & 63) >> 64;
}

// The next word of the quotient of the words from `top` down, or one more.
INLINE u64 estimate(const u64 *top, u64 leading, u64 second) {
  if (UNLIKELY(top[0] >= leading))
    return -1;
  u64 quotient = join(top[0], top[-1]) / leading;
  u64 rest = top[-1] - quotient * leading;
  while ((u128)quotient * second > join(rest, top[-2])) {
    --quotient;
    if (__builtin_add_overflow(rest, leading, &rest))
      break;
  }
  return quotient;
}

// Divides numbers of `count` words, in place. `dividend` has room for one more
// and becomes the remainder, `quotient` must be zero, and `divisor`, which
// needs two words at least, is spoilt.
void __sbf_divide_words(u64 *restrict dividend, u64 *restrict divisor,
                        u64 *restrict quotient, i64 count) {
  i64 length = count;
  while (divisor[length - 1] == 0)
    --length;
  while (count && dividend[count - 1] == 0)
    --count;
  if (count < length)
    return;

  u64 shift = __builtin_clzl(divisor[length - 1]);
  for (i64 i = length - 1; i; --i)
    divisor[i] = shift_in(divisor[i], divisor[i - 1], shift);
  divisor[0] <<= shift;
  dividend[count] = 0;
  for (i64 i = count; i; --i)
    dividend[i] = shift_in(dividend[i], dividend[i - 1], shift);
  dividend[0] <<= shift;

  for (i64 place = count - length; place >= 0; --place) {
    u64 *window = dividend + place;
    if (window[length] == 0 && window[length - 1] < divisor[length - 1])
      continue;
    u64 word =
        estimate(window + length, divisor[length - 1], divisor[length - 2]);
    u64 borrow = 0;
    for (i64 i = 0; i != length; ++i) {
      u128 taken = (u128)word * divisor[i] + borrow;
      borrow = (u64)(taken >> 64) + (window[i] < (u64)taken);
      window[i] -= taken;
    }
    // While the difference is negative, the word is too large.
    for (u64 owed = borrow - window[length]; UNLIKELY(owed); --word) {
      u64 carry = 0;
      for (i64 i = 0; i != length; ++i) {
        u128 sum = (u128)window[i] + divisor[i] + carry;
        window[i] = sum;
        carry = sum >> 64;
      }
      owed -= carry;
    }
    window[length] = 0;
    quotient[place] = word;
  }
  for (i64 i = 0; i != length; ++i)
    dividend[i] = join(dividend[i + 1], dividend[i]) >> (shift & 63);
}

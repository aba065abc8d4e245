// divide.c - Unsigned division of more than one word.
//
// This is long division in base 2^32. Operands are scaled by a multiplication
// and not by a shift, as one division finds the factor and no instruction
// counts leading zeros.

#include "words.h"

// What lifts a divisor whose leading digit is `digit` to one of 2^31 or more.
INLINE u64 scale_for(u64 digit) { return (1UL << 32) / (digit + 1); }

// Needs `high < divisor`, so that the quotient is one word.
INLINE u64 divide_two_words(u64 high, u64 low, u64 divisor, u64 *remainder) {
  if (high_digit(divisor) == 0) {
    u64 upper = high << 32 | high_digit(low);
    u64 lower = upper % divisor << 32 | low_digit(low);
    *remainder = lower % divisor;
    return upper / divisor << 32 | lower / divisor;
  }
  u64 scale = scale_for(high_digit(divisor));
  u64 last = low_digit(low) * scale;
  u64 next = high_digit(low) * scale + high_digit(last);
  u64 rest = high * scale + high_digit(next);
  u64 upper = divide_step(&rest, low_digit(next), divisor * scale);
  u64 lower = divide_step(&rest, low_digit(last), divisor * scale);
  *remainder = rest / scale;
  return upper << 32 | lower;
}

__attribute__((noinline)) u128 __sbf_udiv_128_64(u128 dividend, u64 divisor) {
  u64 low = dividend, high = dividend >> 64, remainder;
  return join(high / divisor,
              divide_two_words(high % divisor, low, divisor, &remainder));
}

u64 __sbf_urem_128_64(u128 dividend, u64 divisor) {
  u64 low = dividend, high = dividend >> 64, remainder;
  divide_two_words(high % divisor, low, divisor, &remainder);
  return remainder;
}

// `word * digit`, as its lowest digit and the two above.
typedef struct {
  u64 upper, last;
} Scaled;

INLINE Scaled multiply_by_digit(u64 word, u64 digit) {
  u64 last = low_digit(word) * digit;
  return (Scaled){high_digit(word) * digit + high_digit(last), low_digit(last)};
}

// One step with a divisor of three digits: `*rest` is below `divisor`.
INLINE u64 divide_wide_step(Scaled *rest, u64 digit, Scaled divisor) {
  u64 quotient = divide_step(&rest->upper, rest->last, divisor.upper);
  u64 need = quotient * divisor.last;
  // What is left is the remainder so far and `digit`, less `need`.
  i64 last = digit - low_digit(need);
  u64 borrow = high_digit(need) - (last >> 32);
  u64 upper = rest->upper - borrow;
  last = low_digit(last);
  if (UNLIKELY(rest->upper < borrow)) {
    --quotient;
    last += divisor.last;
    upper += divisor.upper + high_digit(last);
    last = low_digit(last);
  }
  *rest = (Scaled){upper, last};
  return quotient;
}

// Needs a divisor of two words, so that the quotient is one.
INLINE u64 divide_by_two_words(u128 dividend, u128 divisor, u128 *remainder) {
  u64 high = dividend >> 64, top = divisor >> 64;
  u64 quotient = high / top;
  if (quotient <= top) {
    // Then the low words can make the estimate at most one too large.
    *remainder = dividend;
    if (quotient == 0)
      return 0;
    --quotient;
    Scaled low = multiply_by_digit(divisor, quotient);
    *remainder -=
        join(top * quotient + high_digit(low.upper), (u64)divisor * quotient);
    if (*remainder < divisor)
      return quotient;
    *remainder -= divisor;
    return quotient + 1;
  }

  u64 scale = scale_for(top);
  Scaled by = multiply_by_digit(divisor, scale);
  by.upper += top * scale << 32;
  Scaled low = multiply_by_digit(dividend, scale);
  u64 third = low_digit(high) * scale + high_digit(low.upper);
  Scaled rest = {high_digit(high) * scale + high_digit(third),
                 low_digit(third)};
  u64 upper = divide_wide_step(&rest, low_digit(low.upper), by);
  u64 lower = divide_wide_step(&rest, low.last, by);
  u64 unscaled = rest.upper / scale;
  *remainder =
      join(high_digit(unscaled),
           unscaled << 32 | (rest.upper % scale << 32 | rest.last) / scale);
  return upper << 32 | lower;
}

__attribute__((noinline)) u64 __sbf_udiv_128_128(u128 dividend, u128 divisor) {
  u128 remainder;
  return divide_by_two_words(dividend, divisor, &remainder);
}

u128 __sbf_urem_128_128(u128 dividend, u128 divisor) {
  u128 remainder;
  divide_by_two_words(dividend, divisor, &remainder);
  return remainder;
}

// As `divide_step`, with words for digits.
INLINE u64 divide_word_step(u128 *rest, u64 word, u128 divisor) {
  u64 top = *rest >> 64, middle = *rest, leading = divisor >> 64;
  if (top == 0 && middle < leading) {
    *rest = join(middle, word);
    return 0;
  }
  u64 quotient = -1;
  u128 have = divisor, need = join((u64)divisor - middle, 0) - word;
  if (LIKELY(top != leading)) {
    quotient = divide_step(&top, high_digit(middle), leading) << 32;
    quotient |= divide_step(&top, low_digit(middle), leading);
    have = join(top, word);
    need = (u128)quotient * (u64)divisor;
  }
  *rest = have - need;
  if (have < need) {
    do {
      --quotient;
      *rest += divisor;
    } while (UNLIKELY(*rest >= divisor));
  }
  return quotient;
}

// Needs `high < divisor`, so that the quotient is two words.
__attribute__((noinline)) u128 __sbf_udiv_256_128(u128 low, u128 high,
                                                  u128 divisor) {
  if (divisor >> 64 == 0) {
    u64 middle = low >> 64;
    u64 upper = __sbf_udiv_128_64(join(high, middle), divisor);
    return join(upper, __sbf_udiv_128_64(
                           join(middle - upper * (u64)divisor, low), divisor));
  }
  u64 count = __builtin_clzl(divisor >> 64);
  divisor <<= count;
  high = high << count | (u64)(low >> 64) >> 1 >> (63 - count);
  low <<= count;
  u64 upper = divide_word_step(&high, low >> 64, divisor);
  return join(upper, divide_word_step(&high, low, divisor));
}

typedef u32 __attribute__((may_alias)) Digit;
typedef u64 __attribute__((may_alias, aligned(4))) DigitPair;

INLINE u64 scale_digits(Digit *digit, const Digit *end, u64 scale) {
  u64 carry = 0;
  do {
    carry += *digit * scale;
    *digit = carry;
    carry = high_digit(carry);
  } while (++digit != end);
  return carry;
}

// Divides the digits from `start` up to `end`, and writes the quotient's
// `distance` digits further on.
INLINE u64 divide_by_digit(Digit *start, Digit *end, i64 distance,
                           u64 divisor) {
  u64 rest = 0;
  do {
    --end;
    rest = rest << 32 | *end;
    end[distance] = rest / divisor;
    rest %= divisor;
  } while (end != start);
  return rest;
}

// Takes `quotient` times the divisor from the digits at `window`, whose top one
// ends as zero. Returns the quotient, less one if it was too large.
INLINE u64 subtract_multiple(Digit *window, const Digit *divisor,
                             const Digit *divisor_end, u64 quotient) {
  Digit *digit = window;
  const Digit *by = divisor;
  u64 borrow = 0;
  do {
    // The complement turns the subtraction into a sum that fits a word.
    borrow += quotient * *by + (*digit ^ 0xffffffffUL);
    *digit++ = ~borrow;
    borrow = high_digit(borrow);
  } while (++by != divisor_end);
  u64 top = *digit;
  *digit = 0;
  if (LIKELY(top >= borrow))
    return quotient;
  u64 carry = 0;
  do {
    carry += (u64)*window + *divisor;
    *window++ = carry;
    carry = high_digit(carry);
  } while (++divisor != divisor_end);
  return quotient - 1;
}

// Divides numbers of `count` digits, in place. `dividend` has room for one more
// digit and becomes the remainder, `quotient` must be zero, and `divisor` is
// spoilt.
__attribute__((noinline)) void __sbf_udivrem(Digit *dividend, Digit *divisor,
                                             Digit *quotient, u64 count) {
  Digit *end = dividend + count, *divisor_end = divisor + count;
  while (divisor_end - 1 != divisor && divisor_end[-1] == 0)
    --divisor_end;
  while (end - 1 != dividend && end[-1] == 0)
    --end;
  i64 length = divisor_end - divisor, distance = quotient - dividend;
  if (end - dividend < length)
    return;
  if (length == 1) {
    u64 rest = divide_by_digit(dividend, end, distance, *divisor);
    while (--end != dividend)
      *(volatile Digit *)end = 0;
    *dividend = rest;
    return;
  }

  u64 scale = scale_for(divisor_end[-1]);
  scale_digits(divisor, divisor_end, scale);
  *end = scale_digits(dividend, end, scale);
  u64 leading = *(DigitPair *)(divisor_end - 2);
  Digit *window = end - length;
  do {
    u64 rest = *(DigitPair *)(window + length - 1);
    u64 estimate = LIKELY(rest < leading)
                       ? divide_step(&rest, window[length - 2], leading)
                       : 0xffffffff;
    window[distance] =
        subtract_multiple(window, divisor, divisor_end, estimate);
  } while (window-- != dividend);
  divide_by_digit(dividend, dividend + length, 0, scale);
}

typedef u64 __attribute__((may_alias)) Word;

// As `__sbf_udivrem`, for the quotient alone, of at least three words.
//
// Without the words below the divisor's leading two, the quotient can only
// grow. It has not if the remainder is at least as large as itself, since each
// multiple of the dropped words takes less than one from that remainder.
void __sbf_udiv(Word *dividend, Word *divisor, Word *quotient, u64 count) {
  Word *top = divisor + count / 2 - 1, *end = dividend + count / 2;
  while (*top == 0 && top != divisor + 1)
    --top;
  Word *start = dividend + (top - 1 - divisor);
  while (end[-1] == 0 && end != start + 2)
    --end;
  u128 leading = join(top[0], top[-1]), low = join(start[1], start[0]);
  u128 high =
      join(end > start + 3 ? start[3] : 0, end > start + 2 ? start[2] : 0);
  if (end <= start + (start == dividend ? 4 : 3) && high < leading) {
    u128 estimate = high == 0 && *top != 0
                        ? __sbf_udiv_128_128(low, leading)
                        : __sbf_udiv_256_128(low, high, leading);
    if (start == dividend || low - estimate * leading >= estimate) {
      quotient[0] = estimate;
      quotient[1] = estimate >> 64;
      return;
    }
  }
  __sbf_udivrem((Digit *)dividend, (Digit *)divisor, (Digit *)quotient, count);
}

// The integer functions of stdlib.h.

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

// Weak, since each object that is compiled on its own brings a copy.
__attribute__((weak)) int errno;

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }

div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }

enum { MaxBase = 36 };

static int digitValue(unsigned char c) {
  return isdigit(c) ? c - '0' : isalpha(c) ? tolower(c) - 'a' + 10 : MaxBase;
}

// Parses an integer, which saturates at the limits of long or unsigned long.
static unsigned long parse(const char *text, char **end, int base,
                           bool isSigned) {
  if (end)
    *end = (char *)text;
  if (base < 0 || base == 1 || base > MaxBase) {
    errno = EINVAL;
    return 0;
  }
  while (isspace((unsigned char)*text))
    ++text;
  bool negative = *text == '-';
  if (negative || *text == '+')
    ++text;
  if ((base == 0 || base == 16) && text[0] == '0' && (text[1] | 0x20) == 'x' &&
      digitValue(text[2]) < 16) {
    text += 2;
    base = 16;
  } else if (base == 0) {
    base = *text == '0' ? 8 : 10;
  }

  unsigned long limit =
      isSigned ? (unsigned long)LONG_MAX + negative : ULONG_MAX;
  unsigned long magnitude = 0;
  bool overflowed = false;
  const char *next = text;
  for (int digit; (digit = digitValue(*next)) < base; ++next) {
    overflowed |= magnitude > (limit - digit) / base;
    magnitude = magnitude * base + digit;
  }
  if (end && next != text)
    *end = (char *)next;
  if (overflowed) {
    errno = ERANGE;
    return limit;
  }
  return negative ? -magnitude : magnitude;
}

long strtol(const char *restrict text, char **restrict end, int base) {
  return parse(text, end, base, true);
}

long long strtoll(const char *restrict text, char **restrict end, int base) {
  return parse(text, end, base, true);
}

unsigned long strtoul(const char *restrict text, char **restrict end,
                      int base) {
  return parse(text, end, base, false);
}

unsigned long long strtoull(const char *restrict text, char **restrict end,
                            int base) {
  return parse(text, end, base, false);
}

int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtol(text, NULL, 10); }

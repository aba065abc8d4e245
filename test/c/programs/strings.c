// string.h and ctype.h, against the host's C library.

#include "test.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SIGN(value) (((value) > 0) - ((value) < 0))

static NOINLINE uint64_t digest(const void *bytes, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum = sum * 257 + ((const uint8_t *)bytes)[i];
  return sum;
}

static ptrdiff_t offset(const char *found, const char *text) {
  return found ? found - text : -1;
}

static void spell(char *text, uint64_t seed, size_t length) {
  for (size_t i = 0; i < length; ++i, seed = seed / 5 + i)
    text[i] = "ab,A\xe9"[seed % 5];
  text[length] = 0;
}

static void test(uint64_t a, uint64_t b) {
  char left[24] = {0}, right[24] = {0}, buffer[200];
  spell(left, a, a % 23);
  spell(right, a ^ (b & 0xf0), b % 5);
  size_t n = b % 24;

  SHOW(strlen(left) + 100 * strnlen(left, n));
  SHOW(SIGN(strcmp(left, right)));
  SHOW(SIGN(strncmp(left, right, n % 4)));
  SHOW(SIGN(strcasecmp(left, right)));
  SHOW(SIGN(strcoll(right, left)));
  SHOW(SIGN(memcmp(left, right, n)));
  SHOW(bcmp(left, right, 3) != 0);
  SHOW(offset(strchr(left, right[0]), left));
  SHOW(offset(strrchr(left, right[1]), left));
  SHOW(offset(memchr(left, right[0], n), left));
  SHOW(offset(strstr(left, right), left));
  SHOW(offset(strpbrk(left, right), left));
  SHOW(strspn(left, right) + 100 * strcspn(left, right));

  memset(buffer, b, sizeof buffer);
  strncat(strcat(strcpy(buffer, left), right), left, n);
  strncpy(buffer + 80, right, n);
  SHOW(stpcpy(buffer + 110, left) - buffer);
  memmove(buffer + a % 50, buffer + b % 50, a % 150);
  memmove(buffer + 3, buffer, 40);
  memcpy(buffer + 170, left, n);
  bzero(buffer + 150, n % 9);
  SHOW(digest(buffer, sizeof buffer));

  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  void *(*volatile set)(void *, int, size_t) = memset;
  int (*volatile compare)(const void *, const void *, size_t) = memcmp;
  SHOW(digest(set(copy(buffer, left, n), -2, n / 2), 30));
  SHOW(SIGN(compare(right, left, n)));

  char *duplicate = strndup(left, n);
  for (char *token = strtok(duplicate, ",b"); token; token = strtok(NULL, ","))
    SHOW(digest(token, strlen(token)));
  free(duplicate);

  int (*const classes[])(int) = {isalnum, isalpha, isblank, iscntrl,
                                 isdigit, isgraph, islower, isprint,
                                 ispunct, isspace, isupper, isxdigit};
  uint64_t sum = 0;
  for (int c = -1; c < 256; ++c)
    sum = sum * 3 + !!classes[(a >> 1) % COUNT(classes)](c) +
          tolower(c) * toupper(c);
  SHOW(sum);
}

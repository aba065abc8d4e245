// The memory functions, for calls through pointers. The rules expand direct
// calls where they stand.

#include <sbf.h>
#include <string.h>
#include <strings.h>

// sol_memcpy_ costs the same, and refuses a copy of an object onto itself.
void *memcpy(void *restrict target, const void *restrict source, size_t n) {
  sol_memmove_(target, source, n);
  return target;
}

void *memmove(void *target, const void *source, size_t n) {
  sol_memmove_(target, source, n);
  return target;
}

void *memset(void *target, int byte, size_t n) {
  sol_memset_(target, (unsigned char)byte, n);
  return target;
}

void bzero(void *target, size_t n) { memset(target, 0, n); }

static int compare(const void *left, const void *right, size_t n) {
  int difference;
  sol_memcmp_(left, right, n, &difference);
  return difference;
}

int memcmp(const void *left, const void *right, size_t n) {
  return compare(left, right, n);
}

int bcmp(const void *left, const void *right, size_t n) {
  return compare(left, right, n);
}

void *memchr(const void *bytes, int byte, size_t n) {
  for (const unsigned char *next = bytes; n; --n, ++next)
    if (*next == (unsigned char)byte)
      return (void *)next;
  return NULL;
}

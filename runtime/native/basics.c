// basics.c - The syscalls for logs and memory, off chain.

#include "portable.h"

__attribute__((weak)) void sbf_on_log(const char *text, u32 length);

void sol_log_(const char *text, u64 length) {
  if (sbf_on_log)
    sbf_on_log(text, length);
}

void sol_memcpy_(void *target, const void *source, u64 length) {
  __builtin_memcpy(target, source, length);
}

void sol_memmove_(void *target, const void *source, u64 length) {
  __builtin_memmove(target, source, length);
}

void sol_memset_(void *target, u64 byte, u64 length) {
  __builtin_memset(target, (u8)byte, length);
}

static int compare(const u8 *left, const u8 *right, u64 length) {
  for (u64 index = 0; index != length; ++index)
    if (left[index] != right[index])
      return left[index] - right[index];
  return 0;
}

void sol_memcmp_(const u8 *left, const u8 *right, u64 length, int *difference) {
  *difference = compare(left, right, length);
}

// For wasm32 alone, which has no C library.
int memcmp32(const u8 *left, const u8 *right, u32 length) __asm__("memcmp");
int memcmp32(const u8 *left, const u8 *right, u32 length) {
  return compare(left, right, length);
}

// A Linux program with no C library, which writes what pricing.py's kernels
// give for the records on its input.

#include "pricing.h"

void *memmove(void *target, const void *source, size_t size) {
  volatile uint8_t *to = target;
  const uint8_t *from = source;
  for (size_t done = 0; done != size; ++done) {
    size_t index = to < from ? done : size - 1 - done;
    to[index] = from[index];
  }
  return target;
}

void *memcpy(void *target, const void *source, size_t size) {
  return memmove(target, source, size);
}

void *memset(void *target, int byte, size_t size) {
  while (size)
    ((volatile uint8_t *)target)[--size] = byte;
  return target;
}

int memcmp(const void *left, const void *right, size_t size) {
  for (const volatile uint8_t *a = left, *b = right; size; --size, ++a, ++b)
    if (*a != *b)
      return *a - *b;
  return 0;
}

#if defined(__aarch64__)
enum { READ = 63, WRITE = 64, EXIT = 93 };
static long call(long number, long file, void *data, long size) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = file;
  register long x1 __asm__("x1") = (long)data, x2 __asm__("x2") = size;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}
#elif defined(__i386__)
enum { READ = 3, WRITE = 4, EXIT = 1 };
static long call(long number, long file, void *data, long size) {
  __asm__ volatile("int $0x80"
                   : "+a"(number)
                   : "b"(file), "c"(data), "d"(size)
                   : "memory");
  return number;
}
#else
enum { READ = 0, WRITE = 1, EXIT = 60 };
static long call(long number, long file, void *data, long size) {
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(file), "S"(data), "d"(size)
                   : "rcx", "r11", "memory");
  return number;
}
#endif

void _start(void) {
  uint64_t in[12];
  const long size = sizeof in;
  while (call(READ, 0, in, size) == size) {
    uint64_t out[32] = {0};
    void *at[32], *a = in, *b = in + 4, *c = in + 8;
    for (int word = 0; word != 32; ++word)
      at[word] = out + word;
    out[0] = swap_out(in[0], in[1], in[2], in[3] & 0x3fff, at[1]);
    out[2] = mul_div(a, b, c, at[3]);
    out[7] = split(a, in[4], in[8], at[8], at[12], at[13]);
    out[14] = spread((uint32_t)in[0] >> 8, in[1], at[15], at[16], at[17]);
    out[19] = digests(a, in[0] & 31, b, 64, at[20], at[24], at[28]);
    *(size_t *)at[30] = 8;
    out[29] = repeat(a, 2, in[1] & 3, at[31], at[30]);
    call(WRITE, 1, out, sizeof out);
  }
  call(EXIT, 0, 0, 0);
}

// Lets one source run in the VM and natively. A program defines `test`, which
// starts from fresh globals for each pair of inputs, and shows what it
// computes.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SHOW(value) show(__LINE__, (uint64_t)(value))

static void test(uint64_t a, uint64_t b);

#ifdef __sbf__
#include <sbf.h>

static void show(int line, uint64_t value) {
  sol_log_64_(line, value, 0, 0, 0);
}

uint64_t entrypoint(const void *input, const uint64_t *data) {
  test(data[0], data[1]);
  return 0;
}
#else
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void show(int line, uint64_t value) {
  printf("0x%x, 0x%lx, 0x0, 0x0, 0x0\n", line, value);
}

int main(void) {
  uint64_t data[2];
  for (int status; read(0, data, sizeof data) == sizeof data;) {
    if (fork() == 0) {
      test(data[0], data[1]);
      exit(puts("end") < 0);
    }
    if (wait(&status) < 0 || status != 0)
      return 1;
  }
}
#endif

// Runs, in the VM, a program that was written to have `main` and to `exit`.

#include <sbf.h>
#include <stdarg.h>
#include <string.h>

#define WEAK __attribute__((weak))

int main(int count, char **arguments);

const size_t sbf_heap_size = 256 * 1024;

// Only a fault can end a program from a nested call, so the log has the
// verdict.
WEAK __attribute__((noreturn)) void exit(int status) {
  sbf_log(status ? "failure" : "success");
  abort();
}

// Output is dropped, but for the checksum that a Csmith program ends with.
WEAK int printf(const char *format, ...) {
  va_list values;
  va_start(values, format);
  if (strcmp(format, "checksum = %X\n") == 0)
    sol_log_64_(va_arg(values, unsigned), 0, 0, 0, 0);
  va_end(values);
  return 0;
}

uint64_t entrypoint(void) {
  char *arguments[] = {"test", NULL};
  exit(main(1, arguments));
}

// The ways to stop a program. `abort` is a syscall.

#include <assert.h>
#include <sbf.h>
#include <stdlib.h>
#include <string.h>

void __sbf_assert_failed(const char *message, const char *file, int line) {
  sbf_log(message);
  sol_panic_(file, strlen(file), line, 0);
}

void exit(int status) {
  sbf_log("exit() fails the transaction; return from entrypoint to succeed");
  abort();
}

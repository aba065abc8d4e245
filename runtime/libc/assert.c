// What a failed assertion does.

#include <assert.h>
#include <sbf.h>
#include <string.h>

void __sbf_assert_failed(const char *message, const char *file, int line) {
  sbf_log(message);
  sol_panic_(file, strlen(file), line, 0);
}

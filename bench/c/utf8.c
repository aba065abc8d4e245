/* Text validated, counted and decoded with libutf8.h-dev. */
#include "workload.h"
#include <utf8/utf8.h>

static uint64_t work(const uint8_t *data, size_t length) {
  const utf8_int8_t *text = (const utf8_int8_t *)data;
  uint64_t sum = mix(utf8nvalid(text, length) != NULL, utf8nlen(text, length));
  for (const utf8_int8_t *end = text + length; text < end;) {
    utf8_int32_t point;
    text = utf8codepoint(text, &point);
    sum = mix(sum, utf8lwrcodepoint(point));
  }
  return sum;
}

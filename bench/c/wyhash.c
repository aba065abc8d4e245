/* Short keys hashed with wyhash, from libwyhash-dev. */
#include "workload.h"
#include <wyhash/wyhash32.h>

static uint64_t work(const uint8_t *data, size_t length) {
  uint64_t sum = 0;
  for (size_t start = 0, size = 1; start + size <= length; start += size++)
    sum = mix(sum, wyhash32(data + start, size, 7));
  return sum;
}

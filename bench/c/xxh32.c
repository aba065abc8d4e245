/* xxHash's 32-bit hash, from libxxhash-dev. */
#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include "workload.h"
#include <xxhash.h>

static uint64_t work(const uint8_t *data, size_t length) {
  return XXH32(data, length, 7);
}

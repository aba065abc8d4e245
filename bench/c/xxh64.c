/* xxHash's 64-bit hash, fed in pieces, from libxxhash-dev. */
#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#define XXH_FORCE_MEMORY_ACCESS 1
#include "workload.h"
#include <xxhash.h>

static uint64_t work(const uint8_t *data, size_t length) {
  XXH64_state_t state;
  XXH64_reset(&state, 7);
  for (size_t done = 0; done < length; done += 200)
    XXH64_update(&state, data + done,
                 length - done < 200 ? length - done : 200);
  return XXH64_digest(&state);
}

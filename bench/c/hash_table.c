/* Balances kept by key in uthash, from uthash-dev. */
#include "workload.h"

/* The table's few allocations come from the stack. */
#define uthash_malloc(size) (arena -= ((size) + 7) / 8)
#define uthash_free(pointer, size)
#define uthash_fatal(message) return 0
#include <uthash.h>

struct balance {
  uint32_t key, amount;
  UT_hash_handle hh;
};

static uint64_t work(const uint8_t *data, size_t length) {
  uint64_t space[150], *arena = space + 150, sum = 0;
  struct balance balances[32], *unused = balances, *table = NULL, *found;
  for (size_t i = 0; i + 1 < length; i += 8) {
    uint32_t key = data[i] % 32 * 2654435761U;
    HASH_FIND(hh, table, &key, sizeof key, found);
    if (!found) {
      found = unused++;
      found->key = key;
      found->amount = 0;
      HASH_ADD(hh, table, key, sizeof key, found);
    }
    found->amount += data[i + 1];
  }
  for (found = table; found; found = found->hh.next)
    sum = mix(sum, found->amount);
  return sum;
}

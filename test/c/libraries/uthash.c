// The hash tables of uthash, from Debian's uthash-dev.

#include "test.h"

#include "/usr/include/uthash.h"

typedef struct {
  uint64_t key;
  UT_hash_handle hh;
} Entry;

static int byKey(Entry *a, Entry *b) {
  return (a->key > b->key) - (a->key < b->key);
}

static void test(uint64_t a, uint64_t b) {
  Entry *table = NULL, *entry, *next;
  for (uint64_t i = 0; i < 120; ++i) {
    uint64_t key = (a + i * i * (b | 1)) % 97;
    HASH_FIND(hh, table, &key, sizeof key, entry);
    if (entry) {
      HASH_DEL(table, entry);
      free(entry);
    } else {
      entry = malloc(sizeof *entry);
      entry->key = key;
      HASH_ADD(hh, table, key, sizeof key, entry);
    }
  }
  HASH_SORT(table, byKey);
  uint64_t sum = HASH_COUNT(table);
  HASH_ITER(hh, table, entry, next) { sum = sum * 97 + entry->key; }
  SHOW(sum);
}

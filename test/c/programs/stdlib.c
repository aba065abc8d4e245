// stdlib.h, against the host's C library.

#include "test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  uint8_t key[11];
} Item;

static int compareItems(const void *a, const void *b) {
  return memcmp(a, b, sizeof(Item));
}

static uint64_t draw(uint64_t *state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return *state >> 33;
}

static void sortAndSearch(uint64_t seed, size_t count) {
  Item items[40];
  for (size_t i = 0; i < count; ++i)
    memset(&items[i], draw(&seed) % 50, sizeof(Item));
  qsort(items, count, sizeof(Item), compareItems);
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum = sum * 51 + items[i].key[0] + items[i].key[10];
  SHOW(sum);
  Item wanted;
  memset(&wanted, draw(&seed) % 50, sizeof wanted);
  SHOW(bsearch(&wanted, items, count, sizeof(Item), compareItems) != NULL);
}

static void parse(uint64_t a, uint64_t b) {
  static const char *const texts[] = {"",
                                      " +",
                                      "42abc",
                                      "\t-17",
                                      "0x",
                                      "0XfF",
                                      "-0x80000000",
                                      "0777",
                                      "089",
                                      "zz",
                                      "9223372036854775807",
                                      "9223372036854775808",
                                      "-9223372036854775808",
                                      "-9223372036854775809",
                                      "18446744073709551615",
                                      "18446744073709551616",
                                      "-1"};
  static const int bases[] = {0, 10, 16, 36, 8};
  const char *text = texts[a % COUNT(texts)];
  char *end;
  errno = 0;
  SHOW(strtol(text, &end, bases[b % 5]));
  SHOW(end - text + 100 * errno);
  errno = 0;
  SHOW(strtoull(text, NULL, bases[b % 5]));
  SHOW(errno);
  SHOW(atoi(texts[a % 10]));
}

// Far more than the heap holds passes through it, and no block may touch
// another.
static void allocate(uint64_t seed) {
  uint8_t *blocks[12] = {0};
  size_t sizes[12] = {0};
  uint64_t damaged = 0;
  for (int round = 0; round < 200; ++round) {
    size_t i = draw(&seed) % 12, size = draw(&seed) % 900 + 1;
    switch (draw(&seed) % 4) {
    case 0:
      blocks[i] = realloc(blocks[i], size);
      damaged +=
          sizes[i] && blocks[i][(size < sizes[i] ? size : sizes[i]) - 1] != i;
      break;
    case 1:
      free(blocks[i]);
      blocks[i] = calloc(size, 1);
      damaged += blocks[i][0] || blocks[i][size - 1];
      break;
    case 2:
      free(blocks[i]);
      blocks[i] = aligned_alloc(64, size = (size + 63) & -64);
      volatile uintptr_t address = (uintptr_t)blocks[i];
      damaged += address % 64;
      break;
    default:
      free(blocks[i]);
      blocks[i] = malloc(size);
    }
    memset(blocks[i], i, sizes[i] = size);
    for (size_t j = 0; j < 12; ++j)
      damaged +=
          sizes[j] && (blocks[j][0] != j || blocks[j][sizes[j] - 1] != j);
  }
  SHOW(damaged);
}

static void test(uint64_t a, uint64_t b) {
  sortAndSearch(b, a % 41);
  parse(a, b);
  allocate(a ^ b);
  SHOW(abs((int16_t)a) + labs((int32_t)b));
  SHOW(div((int16_t)a, -7).rem + ldiv(a, 1000).quot);
}

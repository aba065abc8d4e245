/* A linked list sorted by utlist, from uthash-dev. */
#define NDEBUG
#include "workload.h"
#include <utlist.h>

struct order {
  uint32_t price, size;
  struct order *prev, *next;
};

static int by_price(const struct order *a, const struct order *b) {
  return (a->price > b->price) - (a->price < b->price);
}

static uint64_t work(const uint8_t *data, size_t length) {
  const uint32_t *words = (const uint32_t *)data;
  struct order orders[100], *head = NULL, *order;
  for (size_t i = 0; i < 100 && i < length / 8; i++) {
    orders[i].price = words[2 * i];
    orders[i].size = words[2 * i + 1];
    DL_APPEND(head, &orders[i]);
  }
  DL_SORT(head, by_price);
  uint64_t sum = 0;
  DL_FOREACH(head, order) { sum = mix(sum, order->size); }
  return sum;
}

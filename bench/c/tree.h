/* An order book on one of the trees of libbsd-dev, named by TREE(operation). */
#include "workload.h"
#include <bsd/sys/tree.h>

struct order {
  TREE(ENTRY)(order) links;
  uint64_t price;
};

static int by_price(const struct order *a, const struct order *b) {
  return a->price < b->price ? -1 : a->price > b->price;
}

TREE(HEAD)(book, order);
TREE(PROTOTYPE)(book, order, links, by_price)
    TREE(GENERATE)(book, order, links, by_price)

        static uint64_t work(const uint8_t *data, size_t length) {
  const uint64_t *prices = (const uint64_t *)data;
  struct order orders[80], *order;
  struct book book = {NULL};
  size_t count = length / 8 < 80 ? length / 8 : 80;
  for (size_t i = 0; i < count; i++) {
    orders[i].price = prices[i];
    TREE(INSERT)(book, &book, &orders[i]);
  }
  for (size_t i = 0; i < count; i += 3)
    TREE(REMOVE)(book, &book, &orders[i]);
  uint64_t sum = 0;
  TREE(FOREACH)(order, book, &book) { sum = mix(sum, order->price); }
  return sum;
}

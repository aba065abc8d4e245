// Constant tables, mutable globals, and the layout of structs.

#include "test.h"

#include <stdatomic.h>

typedef struct Node {
  const char *name;
  const struct Node *next;
  int16_t weight;
} Node;
static const Node ring[] = {
    {"first", &ring[2], -5}, {"second", ring, 300}, {"third", ring + 1, 7}};
static const uint8_t primes[] = {2, 3, 5, 7, 11, 13, 17};
static const int32_t grid[3][4] = {
    {1, -2, 3, -4}, {[2] = INT32_MIN}, {9, 8, 7, 6}};

static uint64_t counter = 0x123456789;
static uint32_t histogram[300];
static int16_t sparse[700] = {[1] = -1, [699] = 5};
static char text[] =
    "a sentence that is long enough to be copied into place and not stored "
    "there a word at a time, because that would cost more";
static char *cursors[] = {text + 2, &text[11]};
static _Alignas(256) volatile uint8_t aligned = 1;
static atomic_uint tickets = 40;

typedef struct __attribute__((packed)) {
  uint8_t tag;
  uint64_t amount;
  uint16_t fee;
} Packed;
typedef struct {
  unsigned low : 3;
  int middle : 13;
  uint64_t high : 41;
  bool flag : 1;
} Fields;

static NOINLINE uint64_t next(void) {
  static int calls;
  return counter += ++calls;
}

static NOINLINE void update(Packed *packed, Fields *fields) {
  packed->amount += fields->high;
  fields->middle = packed->fee;
  fields->flag = !fields->flag;
}

static void test(uint64_t a, uint64_t b) {
  const Node *node = &ring[a % 3];
  SHOW(node->next->name[b % 5] + node->next->next->weight);
  SHOW(primes[a % COUNT(primes)]);
  SHOW(grid[a % 3][b % 4]);
  const uint8_t *volatile first = primes;
  SHOW(first != NULL);

  SHOW(next());
  SHOW(next() + a);
  histogram[a % 300] += 2;
  SHOW(histogram[b % 300] + histogram[a % 300]);
  sparse[a % 700] ^= 6;
  SHOW(sparse[1] + sparse[699] + sparse[b % 700]);
  *cursors[a & 1]++ = '!';
  SHOW(text[2] + 256 * *cursors[b & 1] + text[b % sizeof text]);
  volatile uintptr_t address = (uintptr_t)&aligned;
  SHOW(address % 256 + aligned);

  SHOW(atomic_fetch_add(&tickets, a));
  unsigned expected = b + 40;
  SHOW(atomic_compare_exchange_strong(&tickets, &expected, 5));
  SHOW(atomic_exchange(&tickets, 0) ^ expected);

  Packed packed = {a, b, a >> 3};
  Fields fields = {a, b, a, b & 1};
  update(&packed, &fields);
  SHOW(packed.amount + packed.tag);
  SHOW(fields.middle + fields.low + fields.flag);

  union {
    uint64_t word;
    uint8_t bytes[8];
    int16_t halves[4];
  } view = {a};
  view.bytes[b % 8] = 0x80;
  SHOW(view.word + view.halves[b % 4]);
}

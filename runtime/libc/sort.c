// Sorting and searching. Heapsort needs no recursion, and no input can make it
// spend more than n log n comparisons of a transaction's budget.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef int Compare(const void *, const void *);

static void swap(char *a, char *b, size_t size) {
  for (uint64_t word; size >= sizeof word; size -= sizeof word) {
    memcpy(&word, a, sizeof word);
    memcpy(a, b, sizeof word);
    memcpy(b, &word, sizeof word);
    a += sizeof word;
    b += sizeof word;
  }
  for (; size; --size) {
    char byte = *a;
    *a++ = *b;
    *b++ = byte;
  }
}

// Restores the heap below `parent`. It and `end` are offsets in bytes.
static void sink(char *items, size_t parent, size_t end, size_t size,
                 Compare *compare) {
  for (size_t child; (child = 2 * parent + size) < end; parent = child) {
    if (child + size < end && compare(items + child, items + child + size) < 0)
      child += size;
    if (compare(items + parent, items + child) >= 0)
      return;
    swap(items + parent, items + child, size);
  }
}

void qsort(void *items, size_t count, size_t size, Compare *compare) {
  size_t end = count * size;
  for (size_t parent = count / 2 * size; parent;) {
    parent -= size;
    sink(items, parent, end, size, compare);
  }
  while (end > size) {
    end -= size;
    swap(items, (char *)items + end, size);
    sink(items, 0, end, size, compare);
  }
}

void *bsearch(const void *key, const void *items, size_t count, size_t size,
              Compare *compare) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    char *item = (char *)items + middle * size;
    int order = compare(key, item);
    if (order == 0)
      return item;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}

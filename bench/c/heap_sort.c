/* An array of signed integers sorted in place. */
#include "workload.h"

static void sift(int32_t *heap, int root, int count) {
  for (int child; (child = 2 * root + 1) < count; root = child) {
    if (child + 1 < count && heap[child] < heap[child + 1])
      child++;
    if (heap[root] >= heap[child])
      return;
    int32_t moved = heap[root];
    heap[root] = heap[child];
    heap[child] = moved;
  }
}

static uint64_t work(const uint8_t *data, size_t length) {
  int32_t *values = (int32_t *)data;
  int count = length / 4;
  for (int root = count >> 1; root-- > 0;)
    sift(values, root, count);
  uint64_t sum = 0;
  while (count > 0) {
    sum = mix(sum, values[0]);
    values[0] = values[--count];
    sift(values, 0, count);
  }
  return sum;
}

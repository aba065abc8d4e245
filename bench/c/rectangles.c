/* Rectangles packed into a square by stb_rect_pack, from libstb-dev. */
#include "workload.h"

static void sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *));

#define STBRP_SORT sort
#define STBRP_ASSERT(condition)
#define STBRP_STATIC
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>

/* The library's own choice, qsort, would measure our C library. */
static void sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *)) {
  stbrp_rect *rectangles = items;
  for (size_t i = 1, j; i < count; i++) {
    stbrp_rect moved = rectangles[i];
    for (j = i; j && compare(&rectangles[j - 1], &moved) > 0; j--)
      rectangles[j] = rectangles[j - 1];
    rectangles[j] = moved;
  }
}

static uint64_t work(const uint8_t *data, size_t length) {
  stbrp_context context;
  stbrp_node nodes[128];
  stbrp_rect rectangles[40];
  for (int i = 0; i < 40; i++)
    rectangles[i] =
        (stbrp_rect){.w = data[2 * i] % 32, .h = data[2 * i + 1] % 32};
  stbrp_init_target(&context, 128, 128, nodes, 128);
  stbrp_setup_allow_out_of_mem(&context, 1);
  uint64_t sum = stbrp_pack_rects(&context, rectangles, 40);
  for (int i = 0; i < 40; i++)
    sum = mix(mix(sum, rectangles[i].x), rectangles[i].y);
  return sum;
}

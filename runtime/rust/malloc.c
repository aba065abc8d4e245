// The C allocator of a program whose Rust part has an allocator of its own.
// There is one heap, so C and kernels must take their memory from that one.

#include <stdlib.h>
#include <string.h>

void *__rust_alloc(size_t size, size_t alignment);
void __rust_dealloc(void *block, size_t size, size_t alignment);

// The optimiser must not see a caller and the header together.
#define OPAQUE __attribute__((noinline))

// What Rust needs to free a block. It lies just before the caller's memory,
// which starts `alignment` bytes into the block.
typedef struct {
  size_t size, alignment;
} Header;

static Header *headerOf(void *memory) {
  return (Header *)((size_t)memory - sizeof(Header));
}

OPAQUE void *aligned_alloc(size_t alignment, size_t size) {
  const size_t largest = 1UL << 32;
  if (alignment & (alignment - 1) || alignment > largest || size > largest)
    return NULL;
  if (alignment < sizeof(Header))
    alignment = sizeof(Header);
  char *block = __rust_alloc(alignment + size, alignment);
  if (!block)
    return NULL;
  *headerOf(block + alignment) = (Header){size, alignment};
  return block + alignment;
}

OPAQUE void free(void *memory) {
  if (!memory)
    return;
  Header header = *headerOf(memory);
  __rust_dealloc((char *)memory - header.alignment,
                 header.alignment + header.size, header.alignment);
}

OPAQUE void *malloc(size_t size) { return aligned_alloc(1, size); }

OPAQUE void *calloc(size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total))
    return NULL;
  void *memory = malloc(total);
  return memory ? memset(memory, 0, total) : NULL;
}

OPAQUE void *realloc(void *memory, size_t size) {
  if (memory && size <= headerOf(memory)->size)
    return memory;
  void *larger = malloc(size);
  if (larger && memory) {
    memcpy(larger, memory, headerOf(memory)->size);
    free(memory);
  }
  return larger;
}

// The allocator. Blocks are cut from the top of the heap downward, so a program
// that keeps its own data at the bottom can use it too. Freed blocks are kept
// in order of address and joined with their neighbours.
//
// Its state is the last bytes of the heap. They start as zeros, so there is no
// set-up, and no global for the program to pay for.

#include <sbf.h>
#include <stdlib.h>
#include <string.h>

__attribute__((weak)) const size_t sbf_heap_size = SBF_DEFAULT_HEAP_SIZE;

// The linker's. Below the floor are the globals, if any, that it put in the
// heap.
extern char __heap_start[], __heap_floor[];

// The optimiser takes memory from malloc for an object of its own, with no
// header before it, so it must never see a caller and the inside together.
#define OPAQUE __attribute__((noinline))

typedef struct Block {
  size_t size;        // With this header.
  struct Block *next; // Only while free; the caller's memory starts here.
} Block;

typedef struct {
  size_t used; // The bytes below the state that have been cut into blocks.
  Block *firstFree;
} State;

enum { HeaderSize = offsetof(Block, next), Alignment = _Alignof(max_align_t) };

static State *getState(void) {
  return (State *)(__heap_start + (sbf_heap_size & -Alignment)) - 1;
}

static Block *blockOf(void *memory) {
  return (Block *)((uintptr_t)memory - HeaderSize);
}

static Block *endOf(Block *block) {
  return (Block *)((char *)block + block->size);
}

// Makes the part of `block` from `offset` on a block of its own.
static Block *split(Block *block, size_t offset) {
  Block *upper = (Block *)((char *)block + offset);
  upper->size = block->size - offset;
  block->size = offset;
  return upper;
}

static void *allocate(size_t request) {
  if (request > sbf_heap_size)
    return NULL;
  size_t size = (request + !request + HeaderSize + Alignment - 1) & -Alignment;
  State *state = getState();

  for (Block **link = &state->firstFree, *block; (block = *link);
       link = &block->next) {
    if (block->size < size)
      continue;
    if (block->size - size >= sizeof(Block))
      block = split(block, block->size - size);
    else
      *link = block->next;
    return (void *)&block->next;
  }

  uintptr_t address = (uintptr_t)state - state->used - size;
  if (address < (uintptr_t)__heap_floor)
    return NULL;
  state->used += size;
  Block *block = (Block *)address;
  block->size = size;
  return (void *)&block->next;
}

static void joinWithNext(Block *block) {
  if (endOf(block) == block->next) {
    block->size += block->next->size;
    block->next = block->next->next;
  }
}

static void release(Block *block) {
  State *state = getState();
  Block *previous = NULL, **link = &state->firstFree;
  while (*link && *link < block) {
    previous = *link;
    link = &previous->next;
  }
  block->next = *link;
  *link = block;
  joinWithNext(block);
  if (previous) {
    joinWithNext(previous);
  } else if ((uintptr_t)block == (uintptr_t)state - state->used) {
    state->used -= block->size;
    state->firstFree = block->next;
  }
}

OPAQUE void *malloc(size_t size) { return allocate(size); }

OPAQUE void free(void *memory) {
  if (memory)
    release(blockOf(memory));
}

OPAQUE void *calloc(size_t count, size_t size) {
  if (size && count > sbf_heap_size / size)
    return NULL;
  void *memory = allocate(count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

OPAQUE void *realloc(void *memory, size_t size) {
  if (!memory)
    return allocate(size);
  Block *block = blockOf(memory);
  size_t room = block->size - HeaderSize;
  if (size <= room)
    return memory;
  void *larger = allocate(size);
  if (larger) {
    memcpy(larger, memory, room);
    release(block);
  }
  return larger;
}

OPAQUE void *aligned_alloc(size_t alignment, size_t size) {
  if (alignment & (alignment - 1) || alignment > sbf_heap_size ||
      size > sbf_heap_size)
    return NULL;
  if (alignment <= Alignment)
    return allocate(size);
  // What is skipped must be large enough to become a free block.
  void *memory = allocate(size + alignment + sizeof(Block));
  if (!memory)
    return NULL;
  uintptr_t start = (uintptr_t)memory;
  uintptr_t aligned = (start + sizeof(Block) + alignment - 1) & -alignment;
  Block *kept = split(blockOf(memory), aligned - start);
  release(blockOf(memory));
  return (void *)&kept->next;
}

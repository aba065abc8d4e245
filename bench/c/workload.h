/* Each workload defines `work`, whose checksum of its input is the program's
 * result. A native build of the same file gives the expected value. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stddef.h>
#include <stdint.h>

static uint64_t work(const uint8_t *data, size_t length);

uint64_t entrypoint(const void *input, const uint64_t *data) {
  uint64_t sum = work((const uint8_t *)data, data[-1]);
  return (uint32_t)(sum ^ sum >> 32);
}

static inline uint64_t mix(uint64_t sum, uint64_t value) {
  return sum * 31 + value;
}

#endif

/* Records written and read back as MessagePack, with libmsgpuck-dev. */
#define NDEBUG
#include "workload.h"
#include <msgpuck.h>

static uint64_t work(const uint8_t *data, size_t length) {
  char buffer[2048], *end = mp_encode_array(buffer, length / 16);
  for (const uint8_t *record = data; record + 16 <= data + length;
       record += 16) {
    end = mp_encode_uint(end, *(const uint64_t *)record >> (record[8] & 63));
    end = mp_encode_int(end, -1 - (record[9] << (record[10] & 15)));
    end = mp_encode_bool(end, record[11] & 1);
  }
  const char *next = buffer;
  uint64_t sum = end - buffer;
  for (uint32_t count = mp_decode_array(&next); count; count--) {
    sum = mix(sum, mp_decode_uint(&next));
    sum = mix(sum, mp_decode_int(&next));
    sum = mix(sum, mp_decode_bool(&next));
  }
  return sum;
}

/* A JSON document split into tokens by jsmn, from libjsmn-dev. */
#define JSMN_STATIC
#include "workload.h"
#include <jsmn.h>

static uint64_t work(const uint8_t *data, size_t length) {
  jsmn_parser parser;
  jsmntok_t tokens[160];
  jsmn_init(&parser);
  int count = jsmn_parse(&parser, (const char *)data, length, tokens, 160);
  uint64_t sum = count;
  for (int i = 0; i < count; i++)
    sum = mix(sum, tokens[i].type + tokens[i].end - tokens[i].start +
                       tokens[i].size);
  return sum;
}

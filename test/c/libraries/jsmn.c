// The JSON parser jsmn, from Debian's libjsmn-dev.

#include "test.h"

#include "/usr/include/jsmn.h"

static void test(uint64_t a, uint64_t b) {
  char text[] =
      "{\"mint\": \"\\u00e9\\n\", \"fees\": [1, -2.5, {\"on\": true}]}";
  text[a % (sizeof text - 1)] = "x\"]{,: \\"[b % 8];
  jsmn_parser parser;
  jsmntok_t tokens[12];
  jsmn_init(&parser);
  int count = jsmn_parse(&parser, text, sizeof text - 1, tokens, COUNT(tokens));
  SHOW(count);
  for (int i = 0; i < count; ++i)
    SHOW(tokens[i].type | tokens[i].start << 8 | tokens[i].end << 16);
}

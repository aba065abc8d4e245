// Has one of each thing that `sbf bind` translates, or must leave out.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIMIT (1u << 20)
#define LOWEST INT64_MIN
#define HIGHEST UINT64_MAX
#define SCALED (LIMIT * SCALE)
#define RATIO 0.5f
#define LETTER 'a'
#define GREETING "say \"é\"\n"
#define RAW "\xff"
#define None 3
#define BRACE {
#define AFTER_BRACE sizeof(struct point)
#define WITH_NUL "a\0b"
#define WIDE ((unsigned __int128)1 << 100)
#define NOWHERE ((void *)0)
#define TWICE(x) (2 * (x))
static const int16_t offset = -4;
extern int counter;

/** A "shade", \ as in """ */
typedef enum { RED = 1, GREEN = -2, CRIMSON = RED, name, _hidden_ } color;
enum { FIRST = 10, SECOND };

struct point {
  int8_t from;
  double y;
};
typedef struct point point_t, also_point;

typedef struct __attribute__((packed)) {
  uint8_t tag;
  uint32_t value;
} tight;

typedef struct shape {
  color color;
  struct point corners[2];
  struct {
    bool u8;
    uint8_t __size;
  } inner;
  tight tight;
  struct shape *next;
  void (*draw)(void);
  unsigned __int128 area;
} shape;

union either {
  int i;
  float f;
};
struct flags {
  unsigned on : 1;
};
struct holder {
  union either value;
};
struct spaced {
  _Alignas(32) int x;
};
struct hidden;

struct scale {
  int by;
};
struct point scale(struct point p, struct scale lambda);
color darken(color);
size_t count(const char *text, const uint8_t key[4], uint32_t *out);
uint64_t measure(shape s);
int renamed(void) __asm__("other_name");
void opaque(struct hidden *, union either *, void (*)(int), char **);
int print(const char *, ...);
float by_union(union either);
static inline int helper(void) { return 1; }

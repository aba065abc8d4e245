// Floating point and vectors, which the VM has neither of.

#include "test.h"

#include <math.h>
#include <string.h>

typedef uint32_t Lanes __attribute__((vector_size(16)));
typedef struct {
  float x, y;
  double weight;
} Point;

// The sign and payload of a NaN differ from machine to machine.
static NOINLINE uint64_t bitsOf(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return isnan(value) ? 1 : bits;
}

static NOINLINE Point move(Point point, float by) {
  return (Point){point.x + by, point.y * by, point.weight / by};
}

static NOINLINE Lanes blend(Lanes a, Lanes b) {
  return (a * b + (a >> 3)) ^ (Lanes)(a < b) ^
         __builtin_shufflevector(a, b, 3, 4, 1, 6);
}

static void test(uint64_t a, uint64_t b) {
  double x = (int64_t)a / 1000.0, y;
  memcpy(&y, &b, sizeof y);
  SHOW(bitsOf(x + y));
  SHOW(bitsOf(x - a));
  SHOW(bitsOf(x * y));
  SHOW(bitsOf(x / y));
  SHOW(bitsOf((float)b));
  SHOW(bitsOf((float)x * 1.5f - (int32_t)b));
  SHOW(bitsOf(sqrt(fabs(x))));
  SHOW(bitsOf(fma(x, x, y)));
  SHOW(bitsOf(floor(x)) ^ bitsOf(ceil(x)) * 3 ^ bitsOf(round(x)) * 5);
  SHOW(bitsOf(fmod(x, 7.25)));
  SHOW(bitsOf(fmax(x, 0.5)));
  SHOW((int64_t)x);
  SHOW((uint64_t)fabs(x));
  SHOW((x < y) + 2 * (x >= y) + 4 * (x != y) + 8 * !!signbit(y) +
       16 * !!isnormal(y));

  Point point = move((Point){a, 2.5f, x}, (uint8_t)b);
  SHOW(bitsOf(point.x) + bitsOf(point.y) + bitsOf(point.weight));

  // Libraries round complex quotients differently, so these are exact ones.
  double _Complex z = __builtin_complex((double)(int8_t)a, 3.0);
  double _Complex w = __builtin_complex(0x1p600, b & 1 ? 0x1p600 : -0x1p600);
  double _Complex infinite = __builtin_complex((double)INFINITY, (double)NAN);
  double _Complex results[] = {z * w,        z / w,        w / w,
                               z * infinite, infinite / z, z / infinite,
                               z / (w - w)};
  for (size_t i = 0; i < COUNT(results); ++i)
    SHOW(bitsOf(__real__ results[i] + 0) * 3 + bitsOf(__imag__ results[i] + 0));

  Lanes lanes = blend((Lanes){a, a >> 32, b, 1}, (Lanes){b, 2, b >> 32, a});
  SHOW(lanes[a % 4]);
  SHOW(lanes[0] ^ lanes[1] ^ lanes[2] ^ lanes[3]);
}

// Loads the libraries that it is given, and prints for each function its name,
// and for each library a sum of its results and its best time in nanoseconds.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef uint64_t u64;

enum { CALLS = 1 << 14, ROUNDS = 40, LIBRARIES = 2 };

// Amounts of up to 40 bits.
static u64 x[CALLS + 64];
static const u64 small[32] = {3, 1000, 77, 12345, 9, 250, 1, 64000};

#define CALL(...) ((u64 (*)(__VA_ARGS__))function)
#define WORKLOAD(name, call)                                                   \
  static u64 run_##name(void *function) {                                      \
    u64 sum = 0, result = 0;                                                   \
    for (const u64 *in = x; in != x + CALLS; ++in) {                           \
      sum += (call);                                                           \
      sum += result;                                                           \
    }                                                                          \
    return sum;                                                                \
  }

static u64 sort_copy(void *function, const u64 *in) {
  u64 items[32];
  memcpy(items, in, sizeof items);
  u64 code = CALL(u64 *)(items);
  return code + items[7];
}

WORKLOAD(gcd, CALL(u64, u64, void *)(in[0], in[1], &result))
WORKLOAD(share, CALL(u64, u64, u64, void *)(in[0], in[1], in[2], &result))
WORKLOAD(swap_out, CALL(u64, u64, u64, uint16_t, void *)(in[0], in[1], in[2],
                                                         30, &result))
WORKLOAD(curve,
         CALL(double, double, void *)((int64_t)in[0], (int64_t)in[1], &result))
WORKLOAD(collatz, CALL(u64, void *)(in[0] >> 30, &result))
WORKLOAD(fnv1a, CALL(const void *, size_t, void *)(in, 64, &result))
WORKLOAD(sort, sort_copy(function, in))
WORKLOAD(dot, CALL(const void *, const void *, void *)(in, small, &result))

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void measure(char **paths, const char *name, u64 run(void *)) {
  u64 sums[LIBRARIES];
  double best[LIBRARIES];
  for (int round = 0; round != ROUNDS; ++round)
    for (int side = 0; side != LIBRARIES; ++side) {
      void *function = dlsym(dlopen(paths[side], RTLD_NOW), name);
      double start = now();
      sums[side] = run(function);
      double taken = (now() - start) / CALLS;
      if (!round || taken < best[side])
        best[side] = taken;
    }
  printf("%s %lu %f %lu %f\n", name, sums[0], best[0], sums[1], best[1]);
}

int main(int count, char **arguments) {
  u64 state = 1;
  for (u64 *next = x; next != x + sizeof x / sizeof *x; ++next) {
    state = state * 6364136223846793005 + 1442695040888963407;
    *next = state >> 24;
  }
#define MEASURE(name) measure(arguments + 1, #name, run_##name)
  MEASURE(gcd);
  MEASURE(share);
  MEASURE(swap_out);
  MEASURE(curve);
  MEASURE(collatz);
  MEASURE(fnv1a);
  MEASURE(sort);
  MEASURE(dot);
}

/* Gives RESULT, an expression in the COUNT operands of type TYPE, as return
 * data. The operands are volatile so that every expression pays to load them.
 */
#include <sbf.h>

#ifndef RESULT
#define TYPE uint64_t
#define COUNT 1
#define RESULT a
#endif

float peer_f32_add(float, float), peer_f32_mul(float, float),
    peer_f32_div(float, float);
double peer_f64_add(double, double), peer_f64_mul(double, double),
    peer_f64_div(double, double);
uint64_t peer_mul_div(uint64_t, uint64_t, uint64_t);
void peer_divide(uint64_t, uint64_t, uint64_t, uint64_t, __uint128_t *);

static inline __uint128_t peer_quotient(__uint128_t a, __uint128_t b) {
  __uint128_t quotient;
  peer_divide(a, a >> 64, b, b >> 64, &quotient);
  return quotient;
}

uint64_t entrypoint(void *input, volatile TYPE *operands) {
  TYPE a = operands[0], b = COUNT > 1 ? operands[1] : a,
       c = COUNT > 2 ? operands[2] : a;
  operands[0] = RESULT;
  sol_set_return_data((void *)operands, sizeof a);
  return 0;
}

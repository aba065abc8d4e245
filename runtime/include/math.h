/* The floating-point functions whose results IEEE 754 fixes exactly. */

#ifndef SBF_MATH_H
#define SBF_MATH_H

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#define fpclassify(x)                                                          \
  __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

/* clang turns a call to each of these into an operation. */
#define SBF_MATH_FUNCTIONS(type, suffix)                                       \
  type ceil##suffix(type);                                                     \
  type copysign##suffix(type, type);                                           \
  type fabs##suffix(type);                                                     \
  type floor##suffix(type);                                                    \
  type fma##suffix(type, type, type);                                          \
  type fmax##suffix(type, type);                                               \
  type fmin##suffix(type, type);                                               \
  type fmod##suffix(type, type);                                               \
  type nearbyint##suffix(type);                                                \
  type rint##suffix(type);                                                     \
  type round##suffix(type);                                                    \
  type sqrt##suffix(type);                                                     \
  type trunc##suffix(type)

SBF_MATH_FUNCTIONS(float, f);
SBF_MATH_FUNCTIONS(double, );
SBF_MATH_FUNCTIONS(long double, l);
#undef SBF_MATH_FUNCTIONS

#endif

// The functions that clang calls to multiply and divide complex numbers.
//
// They follow Annex G of the C standard: a number with one infinite part is
// infinite whatever its other part, even a NaN.

#include <math.h>
#include <stdbool.h>

// The direction of one part of an infinite number.
static double toUnit(double part) {
  return copysign(isinf(part) ? 1 : 0, part);
}

static double withoutNaN(double part) {
  return isnan(part) ? copysign(0, part) : part;
}

double _Complex __muldc3(double a, double b, double c, double d) {
  double real = a * c - b * d, imaginary = a * d + b * c;
  if (!isnan(real) || !isnan(imaginary))
    return __builtin_complex(real, imaginary);

  bool left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
  if (!left && !right && !isinf(a * c) && !isinf(b * d) && !isinf(a * d) &&
      !isinf(b * c))
    return __builtin_complex(real, imaginary);
  a = left ? toUnit(a) : withoutNaN(a);
  b = left ? toUnit(b) : withoutNaN(b);
  c = right ? toUnit(c) : withoutNaN(c);
  d = right ? toUnit(d) : withoutNaN(d);
  return __builtin_complex(INFINITY * (a * c - b * d),
                           INFINITY * (a * d + b * c));
}

// A double with an exponent that cannot overflow: fraction * 2^exponent.
typedef struct {
  double fraction;
  int exponent;
} Scaled;

enum { Step = 256 };
static const double Up = 0x1p256, Down = 0x1p-256;

static Scaled scale(double value) {
  Scaled result = {value, value == 0 ? -16 * Step : 0};
  for (; fabs(result.fraction) > Up; result.exponent += Step)
    result.fraction *= Down;
  for (; value != 0 && fabs(result.fraction) < Down; result.exponent -= Step)
    result.fraction *= Up;
  return result;
}

static double unscale(double fraction, int exponent) {
  for (; exponent > 0; exponent -= Step)
    fraction *= Up;
  for (; exponent < 0; exponent += Step)
    fraction *= Down;
  return fraction;
}

// a * b + c * d, for finite values.
static Scaled sumOfProducts(double a, double b, double c, double d) {
  Scaled w = scale(a), x = scale(b), y = scale(c), z = scale(d);
  int first = w.exponent + x.exponent, second = y.exponent + z.exponent;
  int larger = first > second ? first : second;
  Scaled sum = scale(unscale(w.fraction * x.fraction, first - larger) +
                     unscale(y.fraction * z.fraction, second - larger));
  sum.exponent += larger;
  return sum;
}

static double divide(Scaled a, Scaled b) {
  return unscale(a.fraction / b.fraction, a.exponent - b.exponent);
}

double _Complex __divdc3(double a, double b, double c, double d) {
  bool left = isfinite(a) && isfinite(b), right = isfinite(c) && isfinite(d);
  if (c == 0 && d == 0) {
    double infinity = copysign(INFINITY, c);
    return __builtin_complex(infinity * a, infinity * b);
  }
  if (left && right) {
    Scaled norm = sumOfProducts(c, c, d, d);
    return __builtin_complex(divide(sumOfProducts(a, c, b, d), norm),
                             divide(sumOfProducts(b, c, -a, d), norm));
  }

  double magnitude = NAN;
  if (right && (isinf(a) || isinf(b))) {
    magnitude = INFINITY;
    a = toUnit(a);
    b = toUnit(b);
  } else if (left && (isinf(c) || isinf(d))) {
    magnitude = 0;
    c = toUnit(c);
    d = toUnit(d);
  }
  return __builtin_complex(magnitude * (a * c + b * d),
                           magnitude * (b * c - a * d));
}

// clang multiplies in line, and calls this only if both parts came out as NaNs.
float _Complex __mulsc3(float a, float b, float c, float d) {
  return __muldc3(a, b, c, d);
}

float _Complex __divsc3(float a, float b, float c, float d) {
  return __divdc3(a, b, c, d);
}

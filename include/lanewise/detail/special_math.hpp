// SYCL's math functions that C's library lacks. They work in double, which leaves float correctly rounded in
// all but rare cases.
#pragma once

namespace lanewise::detail::special_math {

inline constexpr double pi = 3.14159265358979323846;

/// x, as a whole number of quarter turns (modulo 4) and a remainder of at most 1/4. Both are exact.
struct half_turns {
  explicit half_turns(double x) {
    const double within_turn = x - 2 * __builtin_trunc(x / 2);
    const double quarters = __builtin_rint(2 * within_turn);
    quadrant = __builtin_isnan(quarters) ? 0 : static_cast<int>(quarters) & 3;
    remainder = within_turn - quarters / 2;
  }

  double sine(int extra_quarters = 0) const {
    const int turned = quadrant + extra_quarters;
    const double value = (turned & 1) != 0 ? __builtin_cos(pi * remainder) : __builtin_sin(pi * remainder);
    return (turned & 2) != 0 ? -value : value;
  }

  int quadrant;
  double remainder;
};

inline double sinpi(double x) {
  const double value = half_turns(x).sine();
  return value == 0 ? __builtin_copysign(0.0, x) : value;
}

inline double cospi(double x) {
  const double value = half_turns(x).sine(1);
  return value == 0 ? 0.0 : value;
}

/// The signs of the zeros above give this the signs that OpenCL asks for at its zeros and poles.
inline double tanpi(double x) { return sinpi(x) / cospi(x); }

/// pow, defined as exp(y * log(x)).
inline double powr(double x, double y) {
  const bool undefined = x < 0 || __builtin_isunordered(x, y) || (y == 0 && (x == 0 || __builtin_isinf(x))) ||
                         (x == 1 && __builtin_isinf(y));
  return undefined ? __builtin_nan("") : __builtin_pow(__builtin_fabs(x), y);
}

inline double rootn(double x, int n) {
  const bool odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !odd)) return __builtin_nan("");
  const double magnitude = __builtin_fabs(x);
  const double power = 1.0 / n;
  double root = __builtin_pow(magnitude, power);
  if (root != 0 && __builtin_isfinite(root)) {
    // pow magnifies the rounding error of 1/n by log(x).
    const double lost = __builtin_fma(-power, n, 1.0) / n;
    root += root * (lost * __builtin_log(magnitude));
  }
  return odd ? __builtin_copysign(root, x) : root;
}

/// The operand of greater or lesser magnitude.
inline double by_magnitude(double x, double y, bool greater) {
  if (__builtin_fabs(x) > __builtin_fabs(y)) return greater ? x : y;
  if (__builtin_fabs(x) < __builtin_fabs(y)) return greater ? y : x;
  return greater ? __builtin_fmax(x, y) : __builtin_fmin(x, y);
}

/// The sign of the gamma function, or 0 at its negative poles.
inline int gamma_sign(double x) {
  if (x == 0) return __builtin_signbit(x) ? -1 : 1;
  if (!(x < 0)) return 1;
  const double sine = sinpi(x);
  return int{sine > 0} - int{sine < 0};
}

} // namespace lanewise::detail::special_math

// The circular functions and their inverses. Special values are as in C.
#pragma once

#include <lanewise/vector/math/notation.hpp>

namespace lanewise::vector::math {

inline constexpr double pi = 3.14159265358979323846;

/// An angle as half_turns * pi + rest, with the rest about pi / 2 at most. Only the parity of `half_turns` is
/// kept for large angles.
template <int N> struct reduced_angle {
  lanes<float, N> half_turns;
  lanes<float, N> rest;
};

/// Reduces `x + phase * pi` for any float. 1 / pi is cut into pieces whose products with a float are exact in
/// double, so whole turns can be dropped from each before they swamp the rest.
template <int N>
__attribute__((noinline)) reduced_angle<N> reduce_large_angle(const lanes<float, N>& x, double phase) {
  constexpr double inverse_pi[] = {0x145f306p-26,  0x3727220p-52,  0x2a53f84p-78,  0x3abe8fap-104,
                                   0x269bb81p-130, 0x2db14acp-156, 0x3278872p-182, 0x20ff28p-208};
  const auto wide = vector::convert<double>(x);
  auto half_turns = vector::broadcast<N>(0.0);
  auto rest = vector::broadcast<N>(phase);
  for (const double piece : inverse_pi) {
    const auto product = wide * piece;
    rest = rest + fused(round_even(product * 0.5), -2.0, product);
    const auto whole = round_even(rest);
    half_turns = half_turns + whole;
    rest = rest - whole;
  }
  return {vector::convert<float>(half_turns), vector::convert<float>(rest * pi)};
}

/// sin(x + phase * pi) for x >= 0, with a phase of 0 or a half.
template <int N> LANEWISE_INLINE lanes<float, N> shifted_sin(const lanes<float, N>& x, float phase) {
  // Three floats hold enough of pi for angles up to this.
  constexpr float largest_quick_angle = 0x1p17F;
  auto half_turns = round_even(fused(x, static_cast<float>(1 / pi), phase));
  const auto turned = half_turns - phase;
  auto rest =
      fused(turned, 0x1.ee59dap-49F, fused(turned, 0x1.777a5cp-24F, fused(turned, -0x1.921fb6p+1F, x)));
  if (const auto large = x > largest_quick_angle; __builtin_expect(vector::any(large), false)) {
    // The copy keeps x itself out of memory on the quick path.
    const reduced_angle<N> exact = reduce_large_angle(lanes<float, N>(x), phase);
    half_turns = where(large, exact.half_turns, half_turns);
    rest = where(large, exact.rest, rest);
  }
  const auto square = rest * rest;
  const auto series = polynomial(
      square, {-0.166666672F, 0.00833333284F, -0.000198410722F, 2.75354387e-06F, -2.40567459e-08F});
  const auto odd = bits(half_turns + integer_shift) << 31;
  return vector::reinterpret<float>(bits(fused(rest * square, series, rest)) ^ odd);
}

/// Within 3 ULP, for angles of any size.
template <int N> LANEWISE_INLINE lanes<float, N> sin(const lanes<float, N>& x) {
  return evaluate<0>([](const auto& angle)
                         LANEWISE_INLINE_LAMBDA { return times_sign(shifted_sin(abs(angle), 0), angle); },
                     x);
}

/// Within 3 ULP, for angles of any size.
template <int N> LANEWISE_INLINE lanes<float, N> cos(const lanes<float, N>& x) {
  return evaluate<0>([](const auto& angle) LANEWISE_INLINE_LAMBDA { return shifted_sin(abs(angle), 0.5F); },
                     x);
}

/// (atan(t) - t) / t^3 for t up to 1, given t^2.
template <int N> LANEWISE_INLINE lanes<float, N> atan_series(const lanes<float, N>& square) {
  return polynomial(square, {-0.333333313F, 0.199997395F, -0.142785683F, 0.110337645F, -0.0865688026F,
                             0.0625016913F, -0.0358715393F, 0.0135077713F, -0.00238699722F});
}

template <int N> LANEWISE_INLINE lanes<double, N> atan_series(const lanes<double, N>& square) {
  return polynomial(square, {-0.3333333333333333,    0.19999999999999554,   -0.14285714285648404,
                             0.11111111107234799,    -0.09090908969557403,  0.07692305354678655,
                             -0.06666636435777692,   0.05882074956371294,   -0.05261265735709454,
                             0.04752086773576656,    -0.04308119655330471,  0.03872640214042632,
                             -0.033750132001619734,  0.027567942297344678,  -0.020238706986393514,
                             0.012756172907694298,   -0.006575683344151699, 0.002622977891906089,
                             -0.0007518472526973822, 0.0001368724853148122, -1.1832505417555692e-05});
}

/// Within 3 ULP, in float or double.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> atan2(const lanes<T, N>& y, const lanes<T, N>& x) {
  const auto steep = abs(y) > abs(x);
  const auto shorter = where(steep, abs(x), abs(y));
  const auto longer = where(steep, abs(y), abs(x));
  // Two zeros give a slope of 0, and two infinities a slope of 1.
  const auto slope = where(shorter == longer, T{1}, shorter / longer);
  const auto t = where((longer == 0) & (shorter == 0), T{0}, slope);
  auto angle = fused(t * (t * t), atan_series(t * t), t);
  angle = where(steep, static_cast<T>(pi / 2) - angle, angle);
  angle = where(bits(x) >= sign_bit<T>, static_cast<T>(pi) - angle, angle);
  return times_sign(angle, y);
}

/// Within 3 ULP, in float or double.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> atan(const lanes<T, N>& x) {
  return atan2(x, vector::broadcast<N>(T{1}));
}

/// Within 4 ULP, in float or double.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> asin(const lanes<T, N>& x) {
  return atan2(x, sqrt(fused(x, -x, T{1})));
}

/// Within 4 ULP, in float or double.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> acos(const lanes<T, N>& x) {
  return atan2(sqrt(fused(x, -x, T{1})), x);
}

} // namespace lanewise::vector::math

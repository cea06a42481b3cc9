// Reciprocals and remainders of floats and doubles.
#pragma once

#include <lanewise/vector/math/gpu.hpp>
#include <lanewise/vector/math/notation.hpp>

namespace lanewise::vector::math {

/// Correctly rounded.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> divide(const lanes<T, N>& x, const lanes<T, N>& y) {
  return x / y;
}

/// Correctly rounded.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> inv(const lanes<T, N>& x) { return 1 / x; }

/// Within 2 ULP.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> rsqrt(const lanes<T, N>& x) {
#ifdef LANEWISE_GPU_MATH
  if constexpr (std::is_same_v<T, float>) {
    if (LANEWISE_ON_GPU) return gpu::rsqrt(x);
  }
#endif
  return 1 / sqrt(x);
}

/// The digits are short enough for each quotient to be a whole float.
template <typename T, int N> lanes<T, N> long_division_rest(const lanes<T, N>& x, const lanes<T, N>& y) {
  constexpr auto radix = static_cast<T>(std::uint64_t{1} << (std::numeric_limits<T>::digits - 2));
  const auto defined = (abs(x) <= greatest<T>)&(abs(y) > 0);
  const auto divisor = where(defined, abs(y), vector::broadcast<N>(T{1}));
  auto rest = where(defined, abs(x), vector::broadcast<N>(T{0}));
  while (vector::any(rest >= divisor)) {
    auto step = divisor;
    while (vector::any(step * radix <= rest)) step = where(step * radix <= rest, step * radix, step);
    const auto reduced = fused(trunc(rest / step), -step, rest);
    // The division may have rounded up to the next whole number.
    rest = where(rest >= step, where(reduced < 0, reduced + step, reduced), rest);
  }
  return where(defined, times_sign(rest, x), vector::broadcast<N>(not_a_number<T>));
}

/// Exact.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> fmod(const lanes<T, N>& x, const lanes<T, N>& y) {
  return evaluate<0>(
      [](const auto& a, const auto& b) LANEWISE_INLINE_LAMBDA { return long_division_rest(a, b); }, x, y);
}

} // namespace lanewise::vector::math

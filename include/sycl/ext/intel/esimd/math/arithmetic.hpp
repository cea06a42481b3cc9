// The exact functions of numbers: saturation, magnitude, extremes and rounding.
#pragma once

#include <sycl/ext/intel/esimd/math/elementwise.hpp>

namespace sycl::ext::intel::esimd {

/// Converts, clamping to the range of an integer type, or to [0, 1] for a floating type. NaN becomes 0.
template <typename Result, typename T = detail::unstated, int N = 0, typename V, detail::if_operands<V> = 0>
LANEWISE_INLINE auto saturate(const V& x) {
  return detail::deliver<Result, N, true, V>(
      detail::lanes_as<detail::stated_t<T, V>, detail::working_length<N, V>>(x));
}

/// The magnitude is taken in T, so that of the least integer wraps.
template <typename Result = detail::unstated, typename T = detail::unstated, int N = 0, typename V,
          detail::if_operands<V> = 0>
LANEWISE_INLINE auto abs(const V& x) {
  return detail::elementwise<detail::stated_t<Result, V>, detail::stated_t<T, V>, N>(
      LANEWISE_ON_LANES(detail::math::abs), x);
}
template <typename T, int N, typename V, detail::if_operands<V> = 0> LANEWISE_INLINE auto abs(const V& x) {
  return esimd::abs<T, T, N>(x);
}

// Of a number and a NaN, these give the number. Programs put any type in the place of `Tag`.
#define LANEWISE_EXTREME(name)                                                                               \
  template <typename T = detail::unstated, int N = 0, typename Tag = saturation_off_tag, typename A,         \
            typename B, typename... Tags, detail::if_operands<A, B> = 0, detail::if_tags<Tags...> = 0>       \
  LANEWISE_INLINE auto name(const A& a, const B& b, Tags... /*saturation*/) {                                \
    using type = detail::shared_t<T, A, B>;                                                                  \
    return detail::elementwise<type, type, N, detail::saturates<Tag, Tags...>>(                              \
        LANEWISE_ON_LANES(lanewise::vector::binary<lanewise::vector::binary_op::name>), a, b);               \
  }
LANEWISE_EXTREME(max)
LANEWISE_EXTREME(min)
#undef LANEWISE_EXTREME

/// A NaN stays a NaN. Scalars alone are left to sycl::clamp.
template <typename T = detail::unstated, int N = 0, typename V, typename Low, typename High,
          detail::if_meant<(N > 0), detail::unstated, V, Low, High> = 0>
LANEWISE_INLINE auto clamp(const V& x, const Low& low, const High& high) {
  using type = detail::stated_t<T, V>;
  const auto bound = [](const auto& value, const auto& least, const auto& greatest) LANEWISE_INLINE_LAMBDA {
    using namespace detail::math;
    return where(value > greatest, greatest, where(value < least, least, value));
  };
  return detail::elementwise<type, type, N>(bound, x, low, high);
}

// These round a float and convert it to `Result`. Those with names from <cmath> leave scalars to it, unless
// `Result` is given.
#define LANEWISE_ROUNDING(name, op, takes_any_scalar)                                                        \
  template <typename Result = detail::unstated, int N = 0, typename Tag = saturation_off_tag, typename V,    \
            typename... Tags, detail::if_meant<takes_any_scalar, Result, V> = 0,                             \
            detail::if_tags<Tags...> = 0>                                                                    \
  LANEWISE_INLINE auto name(const V& x, Tags... /*saturation*/) {                                            \
    using source = std::conditional_t<std::is_same_v<detail::element_t<V>, double>, double, float>;          \
    return detail::elementwise<detail::stated_t<Result, V>, source, N, detail::saturates<Tag, Tags...>>(     \
        LANEWISE_ON_LANES(lanewise::vector::unary<lanewise::vector::unary_op::op>), x);                      \
  }
LANEWISE_ROUNDING(rndd, floor, true)
LANEWISE_ROUNDING(rndu, ceil, true)
LANEWISE_ROUNDING(rndz, trunc, true)
LANEWISE_ROUNDING(rnde, round_even, true)
LANEWISE_ROUNDING(floor, floor, false)
LANEWISE_ROUNDING(ceil, ceil, false)
LANEWISE_ROUNDING(trunc, trunc, false)
#undef LANEWISE_ROUNDING

} // namespace sycl::ext::intel::esimd

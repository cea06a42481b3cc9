// portable/elementwise.hpp, with clang's vector types.
#pragma once

#include <lanewise/vector/native/convert.hpp>
#include <lanewise/vector/portable/elementwise.hpp>

#include <utility>

namespace lanewise::vector::native {

template <int N, typename T> LANEWISE_INLINE constexpr lanes<T, N> broadcast(T value) {
  if (__builtin_is_constant_evaluated()) return portable::broadcast<N>(value);
  if constexpr (is_long<T, N>) {
    if (!LANEWISE_ON_WARP) return portable::broadcast<N>(value);
  }
  return pack<T, N>(vec<T, N>(static_cast<register_element<T>>(value)));
}

template <typename T, int... Lane>
LANEWISE_INLINE lanes<T, sizeof...(Lane)> iota(std::integer_sequence<int, Lane...> /*unused*/) {
  return pack<T, sizeof...(Lane)>(vec<T, sizeof...(Lane)>{static_cast<T>(Lane)...});
}

template <typename T, int N> LANEWISE_INLINE lanes<T, N> iota() {
  if constexpr (is_long<T, N>) {
    if (!LANEWISE_ON_WARP) return portable::iota<T, N>();
  }
  return iota<T>(std::make_integer_sequence<int, N>{});
}

template <unary_op Op, typename T, int N> LANEWISE_INLINE lanes<T, N> unary(const lanes<T, N>& a) {
  if constexpr (is_long<T, N>) {
    return by_chunks<T, chunk_length<T>>(LANEWISE_ON_CHUNKS(unary<Op>), a);
  } else if constexpr (std::is_enum_v<T>) {
    return convert<T>(unary<Op>(convert<float>(a)));
  } else {
    const vec<T, N> x = unpack(a);
    [[maybe_unused]] constexpr auto width = static_cast<T>(8 * sizeof(T));
    if constexpr (Op == unary_op::negate)
      return pack<T, N>(-x);
    else if constexpr (Op == unary_op::abs && std::is_unsigned_v<T>)
      return a;
    else if constexpr (Op == unary_op::abs)
      return pack<T, N>(__builtin_elementwise_abs(x));
    else if constexpr (Op == unary_op::bit_not)
      return pack<T, N>(~x);
    else if constexpr (Op == unary_op::popcount)
      return pack<T, N>(__builtin_elementwise_popcount(x));
    else if constexpr (Op == unary_op::leading_zeros)
      return pack<T, N>(__builtin_elementwise_clzg(x, vec<T, N>(width)));
    else if constexpr (Op == unary_op::trailing_zeros)
      return pack<T, N>(__builtin_elementwise_ctzg(x, vec<T, N>(width)));
    else if constexpr (Op == unary_op::reverse_bits)
      return pack<T, N>(__builtin_elementwise_bitreverse(x));
    else if constexpr (Op == unary_op::sqrt)
      return pack<T, N>(__builtin_elementwise_sqrt(x));
    else if constexpr (Op == unary_op::floor)
      return pack<T, N>(__builtin_elementwise_floor(x));
    else if constexpr (Op == unary_op::ceil)
      return pack<T, N>(__builtin_elementwise_ceil(x));
    else if constexpr (Op == unary_op::trunc)
      return pack<T, N>(__builtin_elementwise_trunc(x));
    else
      return pack<T, N>(__builtin_elementwise_rint(x));
  }
}

/// `divisor`, with 1 wherever dividing by it would trap. A constant divisor stays constant.
template <typename T, int N>
LANEWISE_INLINE vec<T, N> safe_divisor(const vec<T, N>& dividend, const vec<T, N>& divisor) {
  auto traps = divisor == T(0);
  if constexpr (std::is_signed_v<T>)
    traps |= (divisor == T(-1)) & (dividend == std::numeric_limits<T>::min());
  return traps ? vec<T, N>(1) : divisor;
}

template <binary_op Op, typename T, int N>
LANEWISE_INLINE vec<T, N> extreme(const vec<T, N>& x, const vec<T, N>& y) {
#ifdef __SSE2__
  // Ordering the two zeros, which is not promised, would double the cost here.
  if (!LANEWISE_ON_GPU) {
    const vec<T, N> chosen = (Op == binary_op::min ? y < x : y > x) ? y : x;
    return x == x ? chosen : y; // NOLINT(misc-redundant-expression): false for NaN
  }
#endif
  return Op == binary_op::min ? __builtin_elementwise_minimumnum(x, y)
                              : __builtin_elementwise_maximumnum(x, y);
}

template <binary_op Op, typename T, int N>
LANEWISE_INLINE lanes<T, N> binary(const lanes<T, N>& a, const lanes<T, N>& b) {
  // The math functions round by adding a large number and taking it away, which -ffast-math would cancel.
#pragma clang fp reassociate(off)
  if constexpr (is_long<T, N>) {
    return by_chunks<T, chunk_length<T>>(LANEWISE_ON_CHUNKS(binary<Op>), a, b);
  } else if constexpr (std::is_enum_v<T>) {
    return convert<T>(binary<Op>(convert<float>(a), convert<float>(b)));
  } else {
    const vec<T, N> x = unpack(a);
    const vec<T, N> y = unpack(b);
    [[maybe_unused]] constexpr auto last_bit = static_cast<T>((8 * sizeof(T)) - 1);
    if constexpr (Op == binary_op::add)
      return pack<T, N>(x + y);
    else if constexpr (Op == binary_op::sub)
      return pack<T, N>(x - y);
    else if constexpr (Op == binary_op::mul)
      return pack<T, N>(x * y);
    else if constexpr (Op == binary_op::div && is_float<T>)
      return pack<T, N>(x / y);
    else if constexpr (Op == binary_op::div)
      return pack<T, N>(x / safe_divisor<T, N>(x, y));
    else if constexpr (Op == binary_op::rem)
      return pack<T, N>(x % safe_divisor<T, N>(x, y));
    else if constexpr (Op == binary_op::bit_and)
      return pack<T, N>(x & y);
    else if constexpr (Op == binary_op::bit_or)
      return pack<T, N>(x | y);
    else if constexpr (Op == binary_op::bit_xor)
      return pack<T, N>(x ^ y);
    else if constexpr (Op == binary_op::shl)
      return pack<T, N>(x << (y & last_bit));
    else if constexpr (Op == binary_op::shr)
      return pack<T, N>(x >> (y & last_bit));
    else if constexpr (is_float<T>)
      return pack<T, N>(extreme<Op, T, N>(x, y));
    else if constexpr (Op == binary_op::min)
      return pack<T, N>(__builtin_elementwise_min(x, y));
    else
      return pack<T, N>(__builtin_elementwise_max(x, y));
  }
}

template <typename T, int N>
LANEWISE_INLINE lanes<T, N> fma(const lanes<T, N>& a, const lanes<T, N>& b, const lanes<T, N>& c) {
#pragma clang fp reassociate(off)
  if constexpr (is_long<T, N>)
    return by_chunks<T, chunk_length<T>>(LANEWISE_ON_CHUNKS(fma), a, b, c);
  else
    return pack<T, N>(__builtin_elementwise_fma(unpack(a), unpack(b), unpack(c)));
}

// Elsewhere, and on a GPU, it would be a call for each lane.
#if defined(__AVX512VL__) && defined(LANEWISE_PLUGIN)
#define LANEWISE_LDEXP
/// a * 2^exponent, with one rounding.
template <int N>
LANEWISE_INLINE lanes<float, N> ldexp(const lanes<float, N>& a, const lanes<std::int32_t, N>& exponent) {
  if constexpr (is_long<float, N>)
    return by_chunks<float, chunk_length<float>>(LANEWISE_ON_CHUNKS(ldexp), a, exponent);
  else
    return pack<float, N>(__builtin_elementwise_ldexp(unpack(a), unpack(exponent)));
}
#endif

template <compare_op Op, typename T, int N>
LANEWISE_INLINE mask<N> compare(const lanes<T, N>& a, const lanes<T, N>& b) {
  if constexpr (is_long<T, N>) {
    return by_chunks<std::uint16_t, chunk_length<T>>(LANEWISE_ON_CHUNKS(compare<Op>), a, b);
  } else if constexpr (std::is_enum_v<T>) {
    return compare<Op>(convert<float>(a), convert<float>(b));
  } else {
    using flags = vec<std::uint16_t, N>;
    return pack<std::uint16_t, N>(__builtin_convertvector(portable::holds<Op>(unpack(a), unpack(b)), flags) &
                                  1);
  }
}

template <typename T, int N>
LANEWISE_INLINE lanes<T, N> blend(const mask<N>& chosen, const lanes<T, N>& if_true,
                                  const lanes<T, N>& if_false) {
  if constexpr (is_long<T, N>) {
    return by_chunks<T, chunk_length<T>>(LANEWISE_ON_CHUNKS(blend), chosen, if_true, if_false);
  } else {
    const auto condition = __builtin_convertvector(unpack(chosen) != 0, vec<signed_of<sizeof(T)>, N>);
    const vec<T, N> x = unpack(if_true);
    const vec<T, N> y = unpack(if_false);
    return pack<T, N>(condition < 0 ? x : y);
  }
}

} // namespace lanewise::vector::native

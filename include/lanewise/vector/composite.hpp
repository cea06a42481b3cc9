// Operations that are built from the primitives, and so serve every target.
#pragma once

#include <lanewise/vector/primitives.hpp>

namespace lanewise::vector {

template <int Count, typename T, int N>
LANEWISE_INLINE lanes<T, Count> slice(const lanes<T, N>& a, int first) {
  return vector::read_region<T, line<Count>>(a.lane + first);
}

template <typename T, int N, int Count>
LANEWISE_INLINE void place(lanes<T, N>& a, int first, const lanes<T, Count>& values) {
  vector::write_region<line<Count>>(a.lane + first, values);
}

/// The same bytes as another element type.
template <typename To, typename From, int N> LANEWISE_INLINE auto reinterpret(const lanes<From, N>& a) {
  static_assert(sizeof(To) <= sizeof(From) || sizeof a % sizeof(To) == 0);
  constexpr int length = N * sizeof(From) / sizeof(To);
  if constexpr (sizeof(To) <= sizeof(From)) {
    return vector::read_region<To, line<length>>(a.lane);
  } else {
    lanes<To, length> result;
    vector::write_region<line<N>>(result.lane, a);
    return result;
  }
}

template <typename T, int N> LANEWISE_INLINE mask<N> is_zero(const lanes<T, N>& a) {
  return vector::compare<compare_op::eq>(a, vector::broadcast<N>(T{}));
}

template <typename T, int N> LANEWISE_INLINE mask<N> is_nonzero(const lanes<T, N>& a) {
  return vector::compare<compare_op::ne>(a, vector::broadcast<N>(T{}));
}

/// `first`, `first + step` and so on.
template <int N, typename T> LANEWISE_INLINE lanes<T, N> sequence(T first, T step) {
  using wide = portable::working_type<T>;
  const auto steps = vector::convert<wide>(vector::iota<std::int32_t, N>());
  const auto start = vector::broadcast<N>(convert_element<wide>(first));
  const auto stride = vector::broadcast<N>(convert_element<wide>(step));
  if constexpr (is_float<T>) {
    // Fused, so that the product cannot overflow alone. Lane 0 is `first` to the bit, even if either is a
    // NaN.
    return vector::blend(is_zero(steps), vector::broadcast<N>(first),
                         vector::convert<T>(vector::fma(steps, stride, start)));
  } else {
    return vector::binary<binary_op::add>(start, vector::binary<binary_op::mul>(steps, stride));
  }
}

/// One step of a reduction: the lanes past the greatest power of two below N are folded onto the first ones.
template <binary_op Op, typename T, int N> LANEWISE_INLINE auto fold(const lanes<T, N>& a) {
  constexpr int kept = ceil_power_of_two(N) / 2;
  const auto folded = vector::binary<Op>(slice<N - kept>(a, 0), slice<N - kept>(a, kept));
  if constexpr (N == 2 * kept) {
    return folded;
  } else {
    lanes<T, kept> result = slice<kept>(a, 0);
    place(result, 0, folded);
    return result;
  }
}

/// Folds by halves, as Intel GPUs do, which fixes how a floating-point result is rounded.
template <binary_op Op, typename T, int N> LANEWISE_INLINE T reduce(const lanes<T, N>& a) {
  if constexpr (N > 1 && is_power_of_two(N) && !std::is_enum_v<T> &&
                (Op == binary_op::add || Op == binary_op::mul || Op >= binary_op::min)) {
    if (LANEWISE_ON_WARP) {
      T result;
      lanewise_whole_reduce(&result, N, detail::warp_format<T>, &a, static_cast<int>(Op),
                            std::is_signed_v<T>);
      return result;
    }
  }
  if constexpr (N == 1)
    return a.lane[0];
  else
    return reduce<Op>(fold<Op>(a));
}

template <int N> LANEWISE_INLINE bool any(const mask<N>& chosen) {
  if constexpr (N <= 64)
    return vector::mask_bits(chosen) != 0;
  else
    return any(fold<binary_op::bit_or>(chosen));
}

} // namespace lanewise::vector

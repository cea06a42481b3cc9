// Primitives whose lane i depends on lane i of their operands alone.
#pragma once

#include <lanewise/vector/portable/element.hpp>

namespace lanewise::vector::portable {

template <int N, typename T> constexpr lanes<T, N> broadcast(T value) {
  lanes<T, N> result{};
  for (int i = 0; i < N; ++i) result.lane[i] = value;
  return result;
}

/// 0, 1, 2 and so on, in an integer type.
template <typename T, int N> lanes<T, N> iota() {
  lanes<T, N> result;
  for (int i = 0; i < N; ++i) result.lane[i] = static_cast<T>(i);
  return result;
}

template <typename To, typename From, int N> lanes<To, N> convert(const lanes<From, N>& a) {
  lanes<To, N> result;
  for (int i = 0; i < N; ++i) result.lane[i] = convert_element<To>(a.lane[i]);
  return result;
}

template <unary_op Op, typename T, int N> lanes<T, N> unary(const lanes<T, N>& a) {
  lanes<T, N> result;
  for (int i = 0; i < N; ++i) result.lane[i] = unary_element<Op>(a.lane[i]);
  return result;
}

template <binary_op Op, typename T, int N> lanes<T, N> binary(const lanes<T, N>& a, const lanes<T, N>& b) {
  lanes<T, N> result;
  for (int i = 0; i < N; ++i) result.lane[i] = binary_element<Op>(a.lane[i], b.lane[i]);
  return result;
}

/// a * b + c with one rounding, for float and double.
template <typename T, int N>
lanes<T, N> fma(const lanes<T, N>& a, const lanes<T, N>& b, const lanes<T, N>& c) {
  lanes<T, N> result;
  for (int i = 0; i < N; ++i) {
    if constexpr (std::is_same_v<T, float>)
      result.lane[i] = __builtin_fmaf(a.lane[i], b.lane[i], c.lane[i]);
    else
      result.lane[i] = __builtin_fma(a.lane[i], b.lane[i], c.lane[i]);
  }
  return result;
}

template <compare_op Op, typename T, int N> mask<N> compare(const lanes<T, N>& a, const lanes<T, N>& b) {
  using wide = working_type<T>;
  mask<N> result;
  for (int i = 0; i < N; ++i) {
    result.lane[i] = holds<Op>(convert_element<wide>(a.lane[i]), convert_element<wide>(b.lane[i]));
  }
  return result;
}

template <typename T, int N>
lanes<T, N> blend(const mask<N>& chosen, const lanes<T, N>& if_true, const lanes<T, N>& if_false) {
  lanes<T, N> result;
  for (int i = 0; i < N; ++i) result.lane[i] = chosen.lane[i] != 0 ? if_true.lane[i] : if_false.lane[i];
  return result;
}

} // namespace lanewise::vector::portable

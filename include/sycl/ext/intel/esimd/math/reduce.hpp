// Reductions of a vector to a scalar. They fold by halves.
#pragma once

#include <sycl/ext/intel/esimd/simd.hpp>

#include <functional>

namespace sycl::ext::intel::esimd {
namespace detail {

/// The first fold is in the type that the operator gives for the source, and the rest in the result's type.
template <vector::binary_op Op, typename Result, typename T, int N>
LANEWISE_INLINE Result reduce_to(const simd<T, N>& values) {
  if constexpr (N == 1) {
    return values;
  } else if constexpr (std::is_same_v<promoted_t<T, T>, Result>) {
    return from_format<Result>(vector::reduce<Op>(lanes_as<Result, N>(values)));
  } else {
    const auto folded = vector::fold<Op>(lanes_as<promoted_t<T, T>, N>(values));
    return from_format<Result>(vector::reduce<Op>(vector::convert<format_t<Result>>(folded)));
  }
}

template <template <typename> class Operation, typename T> inline constexpr bool is_operation = false;
template <template <typename> class Operation, typename T>
inline constexpr bool is_operation<Operation, Operation<T>> = true;

template <typename T, int N, typename V>
using stated_simd_t = simd<typename first_stated<T, element_t<V>>::type, first_length<N, length_v<V>>()>;

} // namespace detail

template <typename Result, typename T = detail::unstated, int N = 0, typename V, typename Operation,
          detail::if_vector<V> = 0>
LANEWISE_INLINE Result reduce(const V& values, Operation /*operation*/) {
  constexpr bool sum = detail::is_operation<std::plus, Operation>;
  static_assert(sum || detail::is_operation<std::multiplies, Operation>,
                "reduce takes std::plus or std::multiplies; for extremes use hmin and hmax");
  using lanewise::vector::binary_op;
  return detail::reduce_to<sum ? binary_op::add : binary_op::mul, Result>(
      detail::stated_simd_t<T, N, V>(values));
}

template <typename Result, typename T = detail::unstated, int N = 0, typename V, detail::if_vector<V> = 0>
LANEWISE_INLINE Result hmax(const V& values) {
  return detail::reduce_to<lanewise::vector::binary_op::max, Result>(detail::stated_simd_t<T, N, V>(values));
}

template <typename Result, typename T = detail::unstated, int N = 0, typename V, detail::if_vector<V> = 0>
LANEWISE_INLINE Result hmin(const V& values) {
  return detail::reduce_to<lanewise::vector::binary_op::min, Result>(detail::stated_simd_t<T, N, V>(values));
}

} // namespace sycl::ext::intel::esimd

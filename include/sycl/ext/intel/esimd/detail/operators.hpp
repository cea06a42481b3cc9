// The operators of simd, simd_mask and their views, with a scalar or a single element allowed on either side.
#pragma once

#include <sycl/ext/intel/esimd/detail/operands.hpp>

namespace sycl::ext::intel::esimd::detail {

template <typename A, typename B>
inline constexpr bool are_operands = (is_vector<A> || is_vector<B>) && is_operand<A> && is_operand<B>;

/// Every vector among the two is a mask.
template <typename A, typename B>
inline constexpr bool are_masks = (is_mask<A> || !is_vector<A>) && (is_mask<B> || !is_vector<B>);

/// Masks have no arithmetic, so that one lane of a mask falls back on the built-in operators.
template <typename A, typename B> inline constexpr bool are_numbers = are_operands<A, B> && !are_masks<A, B>;

template <typename A, typename B>
using operation_t =
    std::conditional_t<are_masks<A, B>, std::uint16_t, promoted_t<element_t<A>, element_t<B>>>;

template <vector::binary_op Op, typename A, typename B> LANEWISE_INLINE auto combine(const A& a, const B& b) {
  using T = operation_t<A, B>;
  constexpr int N = common_length<A, B>();
  constexpr bool allowed = Op <= vector::binary_op::div || std::is_integral_v<T>;
  static_assert(allowed, "%, &, |, ^, << and >> need integer elements");
  using result = std::conditional_t<are_masks<A, B>, simd_mask<N>, simd<T, N>>;
  return result(vector::binary<allowed ? Op : vector::binary_op::add>(lanes_as<T, N>(a), lanes_as<T, N>(b)));
}

template <typename V> using plain_t = std::remove_reference_t<V>;

#define LANEWISE_BINARY_OPERATOR(symbol, op, accepted)                                                       \
  template <typename A, typename B, std::enable_if_t<accepted<A, B>, int> = 0>                               \
  LANEWISE_INLINE auto operator symbol(const A& a, const B& b) {                                             \
    return combine<vector::binary_op::op>(a, b);                                                             \
  }                                                                                                          \
  template <typename A, typename B,                                                                          \
            std::enable_if_t<is_vector<plain_t<A>> && accepted<plain_t<A>, B>, int> = 0>                     \
  LANEWISE_INLINE plain_t<A>& operator symbol## = (A && a, const B& b) {                                     \
    return a.write(                                                                                          \
        lanes_as<element_t<plain_t<A>>, length_v<plain_t<A>>>(combine<vector::binary_op::op>(a, b)));        \
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
LANEWISE_BINARY_OPERATOR(+, add, are_numbers)
LANEWISE_BINARY_OPERATOR(-, sub, are_numbers)
LANEWISE_BINARY_OPERATOR(*, mul, are_numbers)
LANEWISE_BINARY_OPERATOR(/, div, are_numbers)
LANEWISE_BINARY_OPERATOR(%, rem, are_numbers)
LANEWISE_BINARY_OPERATOR(<<, shl, are_numbers)
LANEWISE_BINARY_OPERATOR(>>, shr, are_numbers)
LANEWISE_BINARY_OPERATOR(&, bit_and, are_operands)
LANEWISE_BINARY_OPERATOR(|, bit_or, are_operands)
LANEWISE_BINARY_OPERATOR(^, bit_xor, are_operands)
#undef LANEWISE_BINARY_OPERATOR

template <vector::compare_op Op, typename A, typename B>
LANEWISE_INLINE auto compare(const A& a, const B& b) {
  using T = operation_t<A, B>;
  constexpr int N = common_length<A, B>();
  const simd_mask<N> result = vector::compare<Op>(lanes_as<T, N>(a), lanes_as<T, N>(b));
  // Two single elements of one vector compare as the scalars they stand for.
  if constexpr (N == 1 && is_view<A> && std::is_same_v<A, B>)
    return static_cast<bool>(result);
  else
    return result;
}

#define LANEWISE_COMPARISON(symbol, op, accepted)                                                            \
  template <typename A, typename B, std::enable_if_t<accepted<A, B>, int> = 0>                               \
  LANEWISE_INLINE auto operator symbol(const A& a, const B& b) {                                             \
    return detail::compare<vector::compare_op::op>(a, b);                                                    \
  }

LANEWISE_COMPARISON(==, eq, are_operands)
LANEWISE_COMPARISON(!=, ne, are_operands)
LANEWISE_COMPARISON(<, lt, are_numbers)
LANEWISE_COMPARISON(<=, le, are_numbers)
LANEWISE_COMPARISON(>, gt, are_numbers)
LANEWISE_COMPARISON(>=, ge, are_numbers)
#undef LANEWISE_COMPARISON
// NOLINTEND(bugprone-macro-parentheses)

template <vector::binary_op Op, typename A, typename B> LANEWISE_INLINE auto logical(const A& a, const B& b) {
  constexpr int N = common_length<A, B>();
  return simd_mask<N>(vector::binary<Op>(vector::is_nonzero(lanes_as<element_t<A>, N>(a)),
                                         vector::is_nonzero(lanes_as<element_t<B>, N>(b))));
}

template <typename A, typename B, std::enable_if_t<are_operands<A, B> && are_masks<A, B>, int> = 0>
LANEWISE_INLINE auto operator&&(const A& a, const B& b) {
  return logical<vector::binary_op::bit_and>(a, b);
}

template <typename A, typename B, std::enable_if_t<are_operands<A, B> && are_masks<A, B>, int> = 0>
LANEWISE_INLINE auto operator||(const A& a, const B& b) {
  return logical<vector::binary_op::bit_or>(a, b);
}

// Unary operators do not promote.

template <typename V> using if_vector = std::enable_if_t<is_vector<V>, int>;
template <typename V> using if_number_vector = std::enable_if_t<is_vector<V> && !is_mask<V>, int>;
template <typename V> using value_t = rebind_t<V, element_t<V>, length_v<V>>;

template <typename V, if_number_vector<V> = 0> LANEWISE_INLINE value_t<V> operator+(const V& a) {
  return a.read();
}

template <typename V, if_number_vector<V> = 0> LANEWISE_INLINE value_t<V> operator-(const V& a) {
  return vector::unary<vector::unary_op::negate>(lanes_of(a));
}

template <typename V, if_vector<V> = 0> LANEWISE_INLINE value_t<V> operator~(const V& a) {
  constexpr bool allowed = std::is_integral_v<element_t<V>>;
  static_assert(allowed, "~ needs integer elements");
  return vector::unary<allowed ? vector::unary_op::bit_not : vector::unary_op::negate>(lanes_of(a));
}

template <typename V, if_vector<V> = 0> LANEWISE_INLINE simd_mask<length_v<V>> operator!(const V& a) {
  return vector::is_zero(lanes_of(a));
}

template <typename V, if_number_vector<plain_t<V>> = 0> LANEWISE_INLINE plain_t<V>& operator++(V&& a) {
  return a += 1;
}
template <typename V, if_number_vector<plain_t<V>> = 0> LANEWISE_INLINE plain_t<V>& operator--(V&& a) {
  return a -= 1;
}

template <typename V, if_number_vector<plain_t<V>> = 0> LANEWISE_INLINE auto operator++(V&& a, int) {
  const auto old = a.read();
  a += 1;
  return old;
}

template <typename V, if_number_vector<plain_t<V>> = 0> LANEWISE_INLINE auto operator--(V&& a, int) {
  const auto old = a.read();
  a -= 1;
  return old;
}

} // namespace sycl::ext::intel::esimd::detail

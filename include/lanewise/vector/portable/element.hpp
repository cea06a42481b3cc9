// What each elementwise operation does to one element.
#pragma once

#include <lanewise/vector/lanes.hpp>

#include <limits>
#include <type_traits>

namespace lanewise::vector::portable {

/// The type in which operations on T are carried out.
template <typename T> using working_type = std::conditional_t<is_short_float<T>, float, T>;

template <binary_op Op, typename T> constexpr T integer_binary(T a, T b) {
  // Unsigned, and too wide to promote to int, so that overflow wraps.
  using wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  const auto x = convert_element<wrapping>(a);
  const auto y = convert_element<wrapping>(b);
  const wrapping count = y % (8 * sizeof(T));
  const bool traps = b == 0 || (std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == T(-1));
  const T divisor = traps ? T(1) : b;
  switch (Op) {
  case binary_op::add: return static_cast<T>(x + y);
  case binary_op::sub: return static_cast<T>(x - y);
  case binary_op::mul: return static_cast<T>(x * y);
  case binary_op::div: return static_cast<T>(a / divisor);
  case binary_op::rem: return static_cast<T>(a % divisor);
  case binary_op::bit_and: return static_cast<T>(x & y);
  case binary_op::bit_or: return static_cast<T>(x | y);
  case binary_op::bit_xor: return static_cast<T>(x ^ y);
  case binary_op::shl: return static_cast<T>(x << count);
  case binary_op::shr: return static_cast<T>(a >> count);
  case binary_op::min: return b < a ? b : a;
  default: return b > a ? b : a;
  }
}

template <binary_op Op, typename T> constexpr T float_binary(T a, T b) {
  static_assert(Op <= binary_op::div || Op >= binary_op::min, "this operation needs integers");
  switch (Op) {
  case binary_op::add: return a + b;
  case binary_op::sub: return a - b;
  case binary_op::mul: return a * b;
  case binary_op::div: return a / b;
  case binary_op::min: return b < a || __builtin_isnan(a) ? b : a;
  default: return b > a || __builtin_isnan(a) ? b : a;
  }
}

template <binary_op Op, typename T> constexpr T binary_element(T a, T b) {
  if constexpr (is_float<T>) {
    using wide = working_type<T>;
    return convert_element<T>(float_binary<Op>(convert_element<wide>(a), convert_element<wide>(b)));
  } else {
    return integer_binary<Op>(a, b);
  }
}

template <unary_op Op, typename T> constexpr T integer_unary(T a) {
  static_assert(Op < unary_op::sqrt, "this operation needs floats");
  constexpr int width = 8 * sizeof(T);
  const std::uint64_t bits = static_cast<std::make_unsigned_t<T>>(a);
  switch (Op) {
  case unary_op::negate: return static_cast<T>(0 - bits);
  case unary_op::abs: return a > 0 ? a : static_cast<T>(0 - bits);
  case unary_op::bit_not: return static_cast<T>(~bits);
  case unary_op::popcount: return static_cast<T>(__builtin_popcountll(bits));
  case unary_op::leading_zeros:
    return static_cast<T>(bits == 0 ? width : __builtin_clzll(bits) - (64 - width));
  case unary_op::trailing_zeros: return static_cast<T>(bits == 0 ? width : __builtin_ctzll(bits));
  default: {
    std::uint64_t reversed = 0;
    for (int bit = 0; bit < width; ++bit) reversed |= ((bits >> bit) & 1) << (width - 1 - bit);
    return static_cast<T>(reversed);
  }
  }
}

/// Double is exact for all of these on narrower floats, the square root included once it is rounded back.
template <unary_op Op> double float_unary(double a) {
  static_assert(Op <= unary_op::abs || Op >= unary_op::sqrt, "this operation needs integers");
  switch (Op) {
  case unary_op::negate: return -a;
  case unary_op::abs: return __builtin_fabs(a);
  case unary_op::sqrt: return __builtin_sqrt(a);
  case unary_op::floor: return __builtin_floor(a);
  case unary_op::ceil: return __builtin_ceil(a);
  case unary_op::trunc: return __builtin_trunc(a);
  default: return __builtin_rint(a);
  }
}

template <unary_op Op, typename T> T unary_element(T a) {
  if constexpr (is_float<T>) {
    return convert_element<T>(float_unary<Op>(convert_element<double>(a)));
  } else {
    return integer_unary<Op>(a);
  }
}

/// `Operand` is a number or a vector of numbers.
template <compare_op Op, typename Operand>
LANEWISE_INLINE constexpr auto holds(const Operand& a, const Operand& b) {
  if constexpr (Op == compare_op::eq)
    return a == b;
  else if constexpr (Op == compare_op::ne)
    return a != b;
  else if constexpr (Op == compare_op::lt)
    return a < b;
  else if constexpr (Op == compare_op::le)
    return a <= b;
  else if constexpr (Op == compare_op::gt)
    return a > b;
  else
    return a >= b;
}

} // namespace lanewise::vector::portable

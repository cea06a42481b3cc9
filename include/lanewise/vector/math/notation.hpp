// Operators and short names for the primitives, so that the math functions read as formulas.
#pragma once

#include <lanewise/vector/composite.hpp>

#include <cstddef>
#include <limits>

// The operators are beside `lanes`, where argument-dependent lookup finds them.
namespace lanewise::vector {

/// A scalar takes the element type of the vector beside it.
template <typename T> using scalar = std::common_type_t<T>;

#define LANEWISE_NOTATION(name, primitive)                                                                   \
  template <typename T, int N> LANEWISE_INLINE auto name(const lanes<T, N>& a, const lanes<T, N>& b) {       \
    return primitive(a, b);                                                                                  \
  }                                                                                                          \
  template <typename T, int N> LANEWISE_INLINE auto name(const lanes<T, N>& a, scalar<T> b) {                \
    return primitive(a, vector::broadcast<N>(b));                                                            \
  }                                                                                                          \
  template <typename T, int N> LANEWISE_INLINE auto name(scalar<T> a, const lanes<T, N>& b) {                \
    return primitive(vector::broadcast<N>(a), b);                                                            \
  }
LANEWISE_NOTATION(operator+, vector::binary<binary_op::add>)
LANEWISE_NOTATION(operator-, vector::binary<binary_op::sub>)
LANEWISE_NOTATION(operator*, vector::binary<binary_op::mul>)
LANEWISE_NOTATION(operator/, vector::binary<binary_op::div>)
LANEWISE_NOTATION(operator&, vector::binary<binary_op::bit_and>)
LANEWISE_NOTATION(operator|, vector::binary<binary_op::bit_or>)
LANEWISE_NOTATION(operator^, vector::binary<binary_op::bit_xor>)
LANEWISE_NOTATION(operator<<, vector::binary<binary_op::shl>)
LANEWISE_NOTATION(operator>>, vector::binary<binary_op::shr>)
LANEWISE_NOTATION(operator==, vector::compare<compare_op::eq>)
LANEWISE_NOTATION(operator!=, vector::compare<compare_op::ne>)
LANEWISE_NOTATION(operator<, vector::compare<compare_op::lt>)
LANEWISE_NOTATION(operator<=, vector::compare<compare_op::le>)
LANEWISE_NOTATION(operator>, vector::compare<compare_op::gt>)
LANEWISE_NOTATION(operator>=, vector::compare<compare_op::ge>)
#undef LANEWISE_NOTATION

#define LANEWISE_NOTATION(name, op)                                                                          \
  template <typename T, int N> LANEWISE_INLINE lanes<T, N> name(const lanes<T, N>& a) {                      \
    return vector::unary<unary_op::op>(a);                                                                   \
  }
LANEWISE_NOTATION(operator-, negate)
LANEWISE_NOTATION(operator~, bit_not)

namespace math {

LANEWISE_NOTATION(abs, abs)
LANEWISE_NOTATION(sqrt, sqrt)
LANEWISE_NOTATION(floor, floor)
LANEWISE_NOTATION(trunc, trunc)
LANEWISE_NOTATION(round_even, round_even)
#undef LANEWISE_NOTATION

template <typename T, int N> LANEWISE_INLINE lanes<T, N> spread(const lanes<T, N>& a) { return a; }
template <typename T, int N> LANEWISE_INLINE lanes<T, N> spread(scalar<T> a) {
  return vector::broadcast<N>(a);
}

/// a * b + c with one rounding, whatever the compiler's rules for contraction.
template <typename T, int N, typename B, typename C>
LANEWISE_INLINE lanes<T, N> fused(const lanes<T, N>& a, const B& b, const C& c) {
  return vector::fma(a, spread<T, N>(b), spread<T, N>(c));
}

template <typename T, int N, typename A>
LANEWISE_INLINE lanes<T, N> where(const mask<N>& chosen, const A& if_true, const lanes<T, N>& if_false) {
  return vector::blend(chosen, spread<T, N>(if_true), if_false);
}

/// Unlike `min` and `max`, these two keep a NaN.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> at_least(const lanes<T, N>& x, scalar<T> low) {
  return where(x < low, low, x);
}
template <typename T, int N>
LANEWISE_INLINE lanes<T, N> bounded(const lanes<T, N>& x, scalar<T> low, scalar<T> high) {
  const lanes<T, N> raised = at_least(x, low);
  return where(raised > high, high, raised);
}

/// The coefficients start with the constant term.
template <std::size_t First = 0, typename T, int N, std::size_t Count>
LANEWISE_INLINE lanes<T, N> polynomial(const lanes<T, N>& x, const T (&coefficients)[Count]) {
  if constexpr (First + 1 == Count)
    return vector::broadcast<N>(coefficients[First]);
  else
    return fused(polynomial<First + 1>(x, coefficients), x, coefficients[First]);
}

/// Tests compare with this, as -ffast-math leaves a comparison with infinity undefined.
template <typename T> inline constexpr T greatest = std::numeric_limits<T>::max();
template <typename T> inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <typename T> inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <typename T> inline constexpr auto sign_bit = unsigned_of<sizeof(T)>{1} << (8 * sizeof(T) - 1);

template <typename T, int N> LANEWISE_INLINE auto bits(const lanes<T, N>& x) {
  return vector::reinterpret<unsigned_of<sizeof(T)>>(x);
}

/// `x`, negated wherever `sign` has its sign bit set.
template <typename T, int N>
LANEWISE_INLINE lanes<T, N> times_sign(const lanes<T, N>& x, const lanes<T, N>& sign) {
  return vector::reinterpret<T>(bits(x) ^ (bits(sign) & sign_bit<T>));
}

/// Added to a small whole number, this leaves it in the low bits of the float, in two's complement.
inline constexpr float integer_shift = 0x1.8p23F;

#ifdef LANEWISE_PORTABLE
inline constexpr int whole_floats = 0;
#else
inline constexpr int whole_floats = native::longest_bytes / sizeof(float);
#endif

/// Applies an elementwise `formula`, on a CPU a few registers' worth at a time if the vectors are long or
/// have more than `Most` lanes. Up to the default, the plugin does that better, but only for a formula
/// without branches.
template <int Most = whole_floats, typename Formula, typename... T, int N>
LANEWISE_INLINE auto evaluate(Formula formula, const lanes<T, N>&... operands) {
#ifndef LANEWISE_PORTABLE
  constexpr int chunk = 16;
  if constexpr (N > chunk && (N > Most || (native::is_long<T, N> || ...))) {
#ifdef LANEWISE_GPU
    if (LANEWISE_ON_GPU) return formula(operands...);
#endif
    using result = std::remove_extent_t<decltype(formula(lanes<T, chunk>{}...).lane)>;
    return native::by_chunks<result, chunk>(formula, operands...);
  } else
#endif
  {
    return formula(operands...);
  }
}

} // namespace math
} // namespace lanewise::vector

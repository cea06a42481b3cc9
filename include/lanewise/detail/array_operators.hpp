// The operators of vec, its swizzles and marray.
//
// They have a namespace to themselves and are found through the base class, so that they add no candidates
// to other expressions, and no work to the instantiation of each array type.
#pragma once

#include <lanewise/detail/elementwise.hpp>

#include <type_traits>
#include <utility>

namespace lanewise::detail::array_operators {

/// Only an array of one element converts to a scalar.
template <typename Array, typename T, bool Single> struct base {};
template <typename Array, typename T> struct base<Array, T, true> {
  constexpr operator T() const { return static_cast<const Array&>(*this)[0]; }
  template <typename U, require<!std::is_same_v<U, T> && (std::is_arithmetic_v<U> || is_sycl_float<U>)> = 0>
  constexpr explicit operator U() const {
    return static_cast<U>(operator T());
  }
};

/// The type of an expression whose operands are two like arrays, or an array and a scalar.
template <typename A, typename B, typename Value = value_of<typename widest<A, B>::type>>
using common =
    std::enable_if_t<(std::is_convertible_v<A, Value> || std::is_convertible_v<A, element_of<Value>>) &&
                         (std::is_convertible_v<B, Value> || std::is_convertible_v<B, element_of<Value>>),
                     Value>;

template <typename Array> element_of<Array> an_element();

/// Vectors must be lvalues to be changed, but swizzles are always temporaries.
template <typename Target, typename Array = std::remove_cv_t<std::remove_reference_t<Target>>>
using changeable =
    std::enable_if_t<std::is_assignable_v<Target, value_of<Array>> &&
                         (std::is_lvalue_reference_v<Target> || !std::is_same_v<Array, value_of<Array>>),
                     value_of<Array>>;

#define LANEWISE_ARITHMETIC(op)                                                                              \
  template <typename A, typename B, typename Value = common<A, B>,                                           \
            typename = decltype(an_element<Value>() op an_element<Value>())>                                 \
  constexpr Value operator op(const A& a, const B& b) {                                                      \
    using T = element_of<Value>;                                                                             \
    return detail::map([](T x, T y) { return static_cast<T>(x op y); }, a, b);                               \
  }                                                                                                          \
  template <typename A, typename B, typename Value = changeable<A>,                                          \
            require<std::is_same_v<Value, decltype(std::declval<Value>() op std::declval<B>())>> = 0>        \
  constexpr std::remove_reference_t<A>& operator op## = (A && a, const B& b) {                               \
    a = a op b;                                                                                              \
    return a;                                                                                                \
  }
LANEWISE_ARITHMETIC(+)
LANEWISE_ARITHMETIC(-)
LANEWISE_ARITHMETIC(*)
LANEWISE_ARITHMETIC(/)
LANEWISE_ARITHMETIC(%)
LANEWISE_ARITHMETIC(&)
LANEWISE_ARITHMETIC(|)
LANEWISE_ARITHMETIC(^)
LANEWISE_ARITHMETIC(<<)
LANEWISE_ARITHMETIC(>>)
#undef LANEWISE_ARITHMETIC

#define LANEWISE_TEST(op)                                                                                    \
  template <typename A, typename B, typename T = element_of<common<A, B>>>                                   \
  constexpr auto operator op(const A& a, const B& b) {                                                       \
    return detail::map_test([](T x, T y) { return x op y; }, a, b);                                          \
  }
LANEWISE_TEST(==)
LANEWISE_TEST(!=)
LANEWISE_TEST(<)
LANEWISE_TEST(>)
LANEWISE_TEST(<=)
LANEWISE_TEST(>=)
LANEWISE_TEST(&&)
LANEWISE_TEST(||)
#undef LANEWISE_TEST

#define LANEWISE_UNARY(op)                                                                                   \
  template <typename A, typename = decltype(op an_element<A>())>                                             \
  constexpr value_of<A> operator op(const A& a) {                                                            \
    return detail::map([](element_of<A> x) { return static_cast<element_of<A>>(op x); }, a);                 \
  }
LANEWISE_UNARY(+)
LANEWISE_UNARY(-)
LANEWISE_UNARY(~)
#undef LANEWISE_UNARY

template <typename A, typename T = element_of<A>> constexpr auto operator!(const A& a) {
  return detail::map_test([](T x) { return !x; }, a);
}

#define LANEWISE_STEP(op, compound)                                                                          \
  template <typename A, typename = changeable<A>> constexpr std::remove_reference_t<A>& operator op(A&& a) { \
    return a compound 1;                                                                                     \
  }                                                                                                          \
  template <typename A> constexpr changeable<A> operator op(A&& a, int) {                                    \
    const changeable<A> old = a;                                                                             \
    a compound 1;                                                                                            \
    return old;                                                                                              \
  }
LANEWISE_STEP(++, +=)
LANEWISE_STEP(--, -=)
#undef LANEWISE_STEP

} // namespace lanewise::detail::array_operators

// sycl::reducer, and the partial results that it adds to.
#pragma once

#include <lanewise/detail/config.hpp>
#include <lanewise/detail/index_array.hpp>
#include <sycl/functional.hpp>

#include <cstddef>
#include <type_traits>

namespace lanewise::detail {

template <typename Operation, template <typename> class Family, typename T>
inline constexpr bool is_standard_operation =
    std::is_same_v<Operation, Family<T>> || std::is_same_v<Operation, Family<void>>;

/// `operation(total, value)`. A reduction may combine in any order, and telling clang so for this one
/// instruction lets it vectorise the loop while the kernel's own arithmetic stays exact.
template <typename Operation, typename T>
LANEWISE_INLINE T combine_in_any_order(Operation operation, const T& total, const T& value) {
#ifdef __clang__
#pragma clang fp reassociate(on)
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    if constexpr (is_standard_operation<Operation, std::plus, T>) return total + value;
    if constexpr (is_standard_operation<Operation, std::multiplies, T>) return total * value;
    // These differ only when `total` is NaN, which a partial result never becomes.
    if constexpr (is_standard_operation<Operation, sycl::minimum, T>)
      return __builtin_elementwise_min(total, value);
    if constexpr (is_standard_operation<Operation, sycl::maximum, T>)
      return __builtin_elementwise_max(total, value);
  }
#endif
  return static_cast<T>(operation(total, value));
}

/// Some of a reduction's values, combined. Without an identity to start from, it may hold nothing yet.
template <typename T, bool HasIdentity> struct partial_result {
  partial_result() noexcept {}
  explicit partial_result(const T& identity) noexcept : value(identity) {}

  static constexpr bool is_empty() noexcept { return false; }
  template <typename Operation> LANEWISE_INLINE void add(const Operation& operation, const T& more) {
    value = detail::combine_in_any_order(operation, value, more);
  }

  /// `T` need not have a default constructor.
  union {
    T value;
  };
};

template <typename T> struct partial_result<T, false> : partial_result<T, true> {
  bool is_empty() const noexcept { return !has_value; }
  template <typename Operation> LANEWISE_INLINE void add(Operation operation, const T& more) {
    this->value = has_value ? static_cast<T>(operation(this->value, more)) : more;
    has_value = true;
  }

  bool has_value = false;
};

} // namespace lanewise::detail

namespace sycl {

template <typename T, typename BinaryOperation, int Dimensions, bool HasIdentity> class reducer {
  using partial = lanewise::detail::partial_result<T, HasIdentity>;
  template <int D, template <typename> class Family, bool Allowed = true>
  using if_scalar_with = std::enable_if_t<
      D == 0 && Allowed && lanewise::detail::is_standard_operation<BinaryOperation, Family, T>, int>;
  static constexpr bool counts = lanewise::detail::is_sycl_integer<T>;

public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  LANEWISE_INLINE reducer& combine(const T& value) {
    first_->add(operation_, value);
    return *this;
  }

  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  LANEWISE_INLINE reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return lanewise::detail::factory::make<reducer<T, BinaryOperation, 0, HasIdentity>>(first_ + index,
                                                                                        operation_, start_);
  }

  template <bool Has = HasIdentity, std::enable_if_t<Has, int> = 0> T identity() const {
    return start_.value;
  }

  // Members, so that they also apply to the temporary that a subscript gives.
#define LANEWISE_SHORTHAND(op, ...)                                                                          \
  template <int D = Dimensions, if_scalar_with<D, __VA_ARGS__> = 0>                                          \
  LANEWISE_INLINE reducer& operator op(const T& value) {                                                     \
    return combine(value);                                                                                   \
  }
  LANEWISE_SHORTHAND(+=, std::plus)
  LANEWISE_SHORTHAND(*=, std::multiplies)
  LANEWISE_SHORTHAND(&=, std::bit_and, std::is_integral_v<T>)
  LANEWISE_SHORTHAND(|=, std::bit_or, std::is_integral_v<T>)
  LANEWISE_SHORTHAND(^=, std::bit_xor, std::is_integral_v<T>)
#undef LANEWISE_SHORTHAND
  template <int D = Dimensions, if_scalar_with<D, std::plus, counts> = 0> reducer& operator++() {
    return combine(static_cast<T>(1));
  }
  template <int D = Dimensions, if_scalar_with<D, std::plus, counts> = 0> void operator++(int) { ++*this; }

private:
  friend lanewise::detail::factory;
  reducer(partial* first, const BinaryOperation& operation, const partial& start) noexcept
      : first_(first), operation_(operation), start_(start) {}

  partial* first_;
  const BinaryOperation& operation_;
  const partial& start_;
};

} // namespace sycl

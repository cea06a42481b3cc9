#pragma once

#include <sycl/nd_item.hpp>

#include <type_traits>

#define SYCL_EXT_ONEAPI_UNIFORM 1

namespace lanewise::detail {

template <typename T> inline constexpr bool describes_work_item = sycl::is_group_v<T>;
template <int Dimensions> inline constexpr bool describes_work_item<sycl::nd_item<Dimensions>> = true;
template <int Dimensions> inline constexpr bool describes_work_item<sycl::nd_range<Dimensions>> = true;
template <int Dimensions, bool WithOffset>
inline constexpr bool describes_work_item<sycl::item<Dimensions, WithOffset>> = true;

} // namespace lanewise::detail

namespace sycl::ext::oneapi::experimental {

/// A promise that every work-item of the sub-group holds the same value.
template <typename T> class uniform {
  static_assert(!lanewise::detail::describes_work_item<std::remove_cv_t<T>>,
                "items, groups and nd_range cannot be uniform: pass a pointer or the values you need");

public:
  explicit uniform(T value) noexcept : value_(value) {}
  uniform(const uniform&) = default;
  uniform& operator=(const uniform&) = delete;

  operator T() const { return value_; }

private:
  T value_;
};

} // namespace sycl::ext::oneapi::experimental

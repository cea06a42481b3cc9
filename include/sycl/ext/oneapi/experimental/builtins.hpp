#pragma once

#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/half.hpp>

#include <cstdio>
#include <type_traits>

namespace lanewise::detail {

/// An argument as C's printf expects it.
template <typename T> auto printable(const T& value) {
  if constexpr (std::is_same_v<T, sycl::half> || std::is_same_v<T, sycl::ext::oneapi::bfloat16> ||
                std::is_same_v<T, vector::f16>) {
    return static_cast<double>(static_cast<float>(value));
  } else {
    static_assert(std::is_scalar_v<T>,
                  "printf takes scalars: pass a vector's elements one by one, each cast to its type");
    return value;
  }
}

} // namespace lanewise::detail

namespace sycl::ext::oneapi::experimental {

template <typename... Args> int printf(const char* format, Args... arguments) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-security"
  return std::printf(format, lanewise::detail::printable(arguments)...);
#pragma GCC diagnostic pop
}

} // namespace sycl::ext::oneapi::experimental

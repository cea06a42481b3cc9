// The size of an Intel GPU's register file. It changes speed alone, so Lanewise accepts it and does nothing.
#pragma once

#include <sycl/ext/oneapi/properties/properties.hpp>

#include <type_traits>

namespace sycl::ext::intel::experimental {

struct grf_size_key {
  template <unsigned Size>
  using value_t = oneapi::experimental::property_value<grf_size_key, std::integral_constant<unsigned, Size>>;
};
template <unsigned Size> inline constexpr grf_size_key::value_t<Size> grf_size;

struct grf_size_automatic_key {
  using value_t = oneapi::experimental::property_value<grf_size_automatic_key>;
};
inline constexpr grf_size_automatic_key::value_t grf_size_automatic;

} // namespace sycl::ext::intel::experimental

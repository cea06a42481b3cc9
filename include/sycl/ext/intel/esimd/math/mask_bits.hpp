// Conversions between masks and the bits of an integer.
#pragma once

#include <sycl/ext/intel/esimd/simd.hpp>

namespace sycl::ext::intel::esimd {

template <int N> LANEWISE_INLINE uint pack_mask(const simd_mask<N>& mask) {
  static_assert(N <= 32, "pack_mask takes at most 32 lanes");
  return static_cast<uint>(lanewise::vector::mask_bits(lanes_of(mask)));
}

template <int N> LANEWISE_INLINE simd_mask<N> unpack_mask(uint bits) {
  static_assert(N <= 32, "unpack_mask gives at most 32 lanes");
  return ((simd<uint, N>(bits) >> simd<uint, N>(0, 1)) & 1U) != 0U;
}

/// Bit i is set where element i is not zero.
template <typename T, int N> LANEWISE_INLINE uint ballot(const simd<T, N>& values) {
  static_assert(std::is_integral_v<T>, "ballot needs integer elements");
  return esimd::pack_mask<N>(values != 0);
}

} // namespace sycl::ext::intel::esimd

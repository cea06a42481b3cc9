// The vectors that invoke_simd passes. They only carry values across: for real work, convert them to ESIMD's.
#pragma once

#include <sycl/ext/intel/esimd/simd.hpp>

#include <cstddef>
#include <type_traits>

namespace lanewise::detail {

template <typename T, int N> class boundary_vector {
public:
  using value_type = T;
  static constexpr std::size_t size() noexcept { return N; }

  boundary_vector() = default;
  template <typename U, std::enable_if_t<std::is_arithmetic_v<U> || std::is_same_v<U, T>, int> = 0>
  boundary_vector(U value) {
    for (T& element : elements_) element = static_cast<T>(value);
  }
  template <typename U> boundary_vector(const boundary_vector<U, N>& other) {
    for (int i = 0; i < N; ++i) elements_[i] = static_cast<T>(other[i]);
  }

  T& operator[](std::size_t index) { return elements_[index]; }
  const T& operator[](std::size_t index) const { return elements_[index]; }

private:
  T elements_[N];
};

} // namespace lanewise::detail

namespace sycl::ext::oneapi::experimental {

namespace simd_abi {
template <typename T, int N> struct native_fixed_size {};
} // namespace simd_abi

template <typename T, int N> class simd : public lanewise::detail::boundary_vector<T, N> {
public:
  using abi_type = simd_abi::native_fixed_size<T, N>;
  using lanewise::detail::boundary_vector<T, N>::boundary_vector;

#define LANEWISE_OPERATOR(symbol)                                                                            \
  friend simd& operator symbol## = (simd & a, const simd& b) {                                               \
    for (int i = 0; i < N; ++i) a[i] symbol## = b[i];                                                        \
    return a;                                                                                                \
  }                                                                                                          \
  friend simd operator symbol(simd a, const simd& b) { return a symbol## = b; }
  LANEWISE_OPERATOR(+)
  LANEWISE_OPERATOR(-)
  LANEWISE_OPERATOR(*)
  LANEWISE_OPERATOR(/)
#undef LANEWISE_OPERATOR
};

/// T names the vectors that the mask is meant for, and has no other effect.
template <typename T, int N> class simd_mask : public lanewise::detail::boundary_vector<bool, N> {
public:
  using abi_type = simd_abi::native_fixed_size<T, N>;
  using lanewise::detail::boundary_vector<bool, N>::boundary_vector;

  simd_mask() = default;
  template <typename U>
  simd_mask(const simd_mask<U, N>& other) : lanewise::detail::boundary_vector<bool, N>(other) {}

  friend int popcount(const simd_mask& mask) {
    int count = 0;
    for (int i = 0; i < N; ++i) count += mask[i];
    return count;
  }
  friend bool all_of(const simd_mask& mask) { return popcount(mask) == N; }
  friend bool any_of(const simd_mask& mask) { return popcount(mask) != 0; }
  friend bool none_of(const simd_mask& mask) { return popcount(mask) == 0; }
};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::ext::intel::esimd::detail {

template <typename T, int N> struct foreign_vector<simd<T, N>, oneapi::experimental::simd<T, N>> {
  static simd<T, N> from(const oneapi::experimental::simd<T, N>& other) {
    return vector::read_region<format_t<T>, vector::line<N>>(&other[0]);
  }
  static oneapi::experimental::simd<T, N> to(const simd<T, N>& values) {
    oneapi::experimental::simd<T, N> other;
    vector::write_region<vector::line<N>>(&other[0], lanes_of(values));
    return other;
  }
};

template <typename T, int N> struct foreign_vector<simd_mask<N>, oneapi::experimental::simd_mask<T, N>> {
  static simd_mask<N> from(const oneapi::experimental::simd_mask<T, N>& other) {
    return vector::is_nonzero(vector::read_region<std::uint8_t, vector::line<N>>(&other[0]));
  }
  static oneapi::experimental::simd_mask<T, N> to(const simd_mask<N>& mask) {
    oneapi::experimental::simd_mask<T, N> other;
    vector::write_region<vector::line<N>>(&other[0],
                                          vector::convert<std::uint8_t>(vector::is_nonzero(lanes_of(mask))));
    return other;
  }
};

} // namespace sycl::ext::intel::esimd::detail

#pragma once

#include <sycl/ext/intel/esimd/detail/operators.hpp>
#include <sycl/ext/intel/esimd/detail/vector_base.hpp>

#include <iosfwd>

namespace sycl::ext::intel::esimd {

namespace detail {

/// Specialised for other libraries' vector types, such as invoke_simd's, which then convert to and from
/// `Vector` (a simd or a simd_mask) through `static Vector from(const Foreign&)` and `static Foreign to(const
/// Vector&)`.
template <typename Vector, typename Foreign> struct foreign_vector;

template <typename Vector, typename Foreign>
using if_foreign = decltype(foreign_vector<Vector, Foreign>::from(std::declval<const Foreign&>()), 0);

} // namespace detail

template <typename T, int N> class simd : public detail::vector_base<T, N, simd<T, N>> {
  using base = detail::vector_base<T, N, simd>;

public:
  using base::base;
  simd() = default;

  /// Converts a vector or view of this length, or broadcasts a scalar.
  template <typename V,
            std::enable_if_t<detail::is_operand<V> && (detail::length_v<V> == N || detail::length_v<V> <= 1),
                             int> = 0>
  LANEWISE_INLINE constexpr simd(const V& value) : base(detail::lanes_as<T, N>(value)) {}

  /// Broadcasts what merely converts to a number, such as an enumerator or an `id<1>`.
  template <typename V, std::enable_if_t<std::is_enum_v<V> && std::is_convertible_v<V, int>, int> = 0>
  LANEWISE_INLINE constexpr simd(V value) : simd(+value) {}
  template <typename V, std::enable_if_t<std::is_class_v<V> && !detail::is_operand<V> &&
                                             std::is_convertible_v<V, std::size_t>,
                                         int> = 0>
  LANEWISE_INLINE explicit simd(V value) : simd(static_cast<T>(value)) {}

  LANEWISE_INLINE simd(T first, T step)
      : base(lanewise::vector::sequence<N>(detail::to_format(first), detail::to_format(step))) {}

  template <typename Option = element_aligned_tag, std::enable_if_t<detail::is_option<Option>, int> = 0>
  LANEWISE_INLINE simd(const T* source, Option option = {}) {
    this->copy_from(source, option);
  }

  template <typename Accessor, typename Option = element_aligned_tag,
            std::enable_if_t<detail::is_accessor<Accessor>, int> = 0>
  LANEWISE_INLINE simd(const Accessor& source, std::uint64_t byte_offset, Option option = {}) {
    this->copy_from(source, byte_offset, option);
  }

  template <typename To, std::enable_if_t<N == 1 && detail::is_element<To>, int> = 0>
  LANEWISE_INLINE operator To() const {
    return detail::from_format<To>(lanes_of(*this).lane[0]);
  }

  template <typename Foreign, detail::if_foreign<simd, Foreign> = 0>
  LANEWISE_INLINE simd(const Foreign& other) : simd(detail::foreign_vector<simd, Foreign>::from(other)) {}
  template <typename Foreign, detail::if_foreign<simd, Foreign> = 0>
  LANEWISE_INLINE operator Foreign() const {
    return detail::foreign_vector<simd, Foreign>::to(*this);
  }

  template <typename Char, typename Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const simd& values) {
    for (int i = 0; i < N; ++i) out << (i == 0 ? '{' : ',') << +values[i];
    return out << '}';
  }
};

template <typename Base, typename Region>
simd(const simd_view<Base, Region>&)
    -> simd<typename shape_type<Region>::element_type, shape_type<Region>::length>;

namespace detail {

/// simd_mask. Any non-zero lane is true; comparisons give 0 or 1.
template <typename T, int N> class simd_mask_impl : public vector_base<T, N, simd_mask_impl<T, N>> {
  using base = vector_base<T, N, simd_mask_impl>;

  template <typename V>
  static constexpr bool fits = std::is_integral_v<element_t<V>> && (length_v<V> == N || length_v<V> <= 1);
  template <typename V> static constexpr bool implicit = !is_vector<V> || std::is_same_v<element_t<V>, T>;

public:
  using base::base;
  simd_mask_impl() = default;

  template <typename V, std::enable_if_t<fits<V> && implicit<V>, int> = 0>
  LANEWISE_INLINE constexpr simd_mask_impl(const V& value) : base(lanes_as<T, N>(value)) {}
  template <typename V, std::enable_if_t<fits<V> && !implicit<V>, int> = 0>
  LANEWISE_INLINE explicit simd_mask_impl(const V& value) : base(lanes_as<T, N>(value)) {}

  template <typename U, std::enable_if_t<std::is_same_v<U, T>, int> = 0>
  LANEWISE_INLINE explicit simd_mask_impl(const U* source) {
    this->copy_from(source);
  }

  template <typename To, std::enable_if_t<N == 1 && std::is_integral_v<To>, int> = 0>
  LANEWISE_INLINE operator To() const {
    return static_cast<To>(lanes_of(*this).lane[0]);
  }

  template <typename Foreign, if_foreign<simd_mask_impl, Foreign> = 0>
  LANEWISE_INLINE simd_mask_impl(const Foreign& other)
      : simd_mask_impl(foreign_vector<simd_mask_impl, Foreign>::from(other)) {}
  template <typename Foreign, if_foreign<simd_mask_impl, Foreign> = 0>
  LANEWISE_INLINE operator Foreign() const {
    return foreign_vector<simd_mask_impl, Foreign>::to(*this);
  }
};

} // namespace detail

template <int N> using mask_type_t = typename simd_mask<N>::raw_vector_type;

template <typename To, typename From, int N>
LANEWISE_INLINE simd<To, N> convert(const simd<From, N>& values) {
  return values;
}
template <typename To, typename Base, typename Region>
LANEWISE_INLINE simd<To, shape_type<Region>::length> convert(const simd_view<Base, Region>& values) {
  return values;
}

} // namespace sycl::ext::intel::esimd

// sycl::span, which is C++20's std::span.
#pragma once

#if __cplusplus >= 202002L

#include <span>

namespace sycl {
using std::as_bytes;
using std::as_writable_bytes;
using std::dynamic_extent;
using std::span;
} // namespace sycl

#else

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <typename T, std::size_t Extent = dynamic_extent> class span;

} // namespace sycl

namespace lanewise::detail {

template <typename Range>
using contiguous_element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

/// The length that is part of a contiguous range's type, if any.
template <typename Range> inline constexpr std::size_t static_extent = sycl::dynamic_extent;
template <typename T, std::size_t N> inline constexpr std::size_t static_extent<T[N]> = N;
template <typename T, std::size_t N> inline constexpr std::size_t static_extent<std::array<T, N>> = N;
template <typename T, std::size_t N> inline constexpr std::size_t static_extent<sycl::span<T, N>> = N;
template <typename Range>
inline constexpr std::size_t extent_of = static_extent<std::remove_cv_t<std::remove_reference_t<Range>>>;

template <typename Range> inline constexpr bool is_span = false;
template <typename T, std::size_t N> inline constexpr bool is_span<sycl::span<T, N>> = true;

} // namespace lanewise::detail

namespace sycl {

template <typename T, std::size_t Extent> class span {
  /// A temporary container can only be viewed as const.
  template <typename Range>
  using if_viewable =
      std::enable_if_t<std::is_convertible_v<lanewise::detail::contiguous_element<Range> (*)[], T (*)[]> &&
                           (std::is_const_v<T> || std::is_lvalue_reference_v<Range> ||
                            lanewise::detail::is_span<std::decay_t<Range>>),
                       decltype(std::size(std::declval<Range&>()))>;
  template <typename Range>
  static constexpr bool always_fits =
      Extent == dynamic_extent || Extent == lanewise::detail::extent_of<Range>;

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_type extent = Extent;

  template <size_type N = Extent, std::enable_if_t<N == 0 || N == dynamic_extent, int> = 0>
  constexpr span() noexcept {}
  constexpr span(T* first, size_type count) noexcept : data_(first), size_(count) {}
  /// A template, so that a literal 0 is a count.
  template <typename End, std::enable_if_t<std::is_convertible_v<End*, const T*>, int> = 0>
  constexpr span(T* first, End* last) noexcept : span(first, static_cast<size_type>(last - first)) {}
  template <typename Range, typename = if_viewable<Range>, std::enable_if_t<always_fits<Range>, int> = 0>
  constexpr span(Range&& whole) : span(std::data(whole), std::size(whole)) {}
  template <
      typename Range, typename = if_viewable<Range>,
      std::enable_if_t<!always_fits<Range> && lanewise::detail::extent_of<Range> == dynamic_extent, int> = 0>
  constexpr explicit span(Range&& whole) : span(std::data(whole), std::size(whole)) {}

  constexpr size_type size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(T); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr T* data() const noexcept { return data_; }
  constexpr T& operator[](size_type index) const { return data_[index]; }
  constexpr T& front() const { return data_[0]; }
  constexpr T& back() const { return data_[size() - 1]; }
  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  constexpr span<T> first(size_type count) const { return {data_, count}; }
  constexpr span<T> last(size_type count) const { return {end() - count, count}; }
  constexpr span<T> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }
  template <size_type Count> constexpr span<T, Count> first() const { return subspan<0, Count>(); }
  template <size_type Count> constexpr span<T, Count> last() const {
    static_assert(Count <= Extent, "the span is shorter than that");
    return {end() - Count, Count};
  }
  template <size_type Offset, size_type Count = dynamic_extent> constexpr auto subspan() const {
    static_assert(Offset <= Extent && (Count == dynamic_extent || Count <= Extent - Offset),
                  "the span is shorter than that");
    constexpr size_type rest = Extent == dynamic_extent ? dynamic_extent : Extent - Offset;
    return span<T, Count == dynamic_extent ? rest : Count>(data_ + Offset, subspan(Offset, Count).size());
  }

private:
  T* data_ = nullptr;
  size_type size_ = 0;
};

template <typename T, typename EndOrCount> span(T*, EndOrCount) -> span<T>;
template <typename Range>
span(Range&&) -> span<lanewise::detail::contiguous_element<Range>, lanewise::detail::extent_of<Range>>;

template <typename T, std::size_t Extent>
span<const std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)>
as_bytes(span<T, Extent> values) noexcept {
  return {reinterpret_cast<const std::byte*>(values.data()), values.size_bytes()};
}
template <typename T, std::size_t Extent, std::enable_if_t<!std::is_const_v<T>, int> = 0>
span<std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)>
as_writable_bytes(span<T, Extent> values) noexcept {
  return {reinterpret_cast<std::byte*>(values.data()), values.size_bytes()};
}

} // namespace sycl

#endif

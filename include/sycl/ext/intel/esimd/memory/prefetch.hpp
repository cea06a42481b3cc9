// Hints that memory will soon be read. The properties must give both cache hints.
//
//   prefetch<T, N, VS>(memory, offsets, [mask], properties)
//   prefetch<T, VS>(memory, [byte offset], [predicate], properties)
#pragma once

#include <sycl/ext/intel/esimd/detail/addresses.hpp>

namespace sycl::ext::intel::esimd {
namespace detail {

template <typename T, int N, typename Options, typename Memory, typename Offsets, typename Mask>
LANEWISE_INLINE void prefetch_scattered(const Memory& source, const Offsets& offsets, const Mask& mask) {
  check_hints<action::prefetch, Options>();
  lanewise::check::needs(lanewise::check::feature::lsc);
  memory::prefetch(place_for<T, action::prefetch>(source), addresses_for<N>(offsets, mask));
}

template <typename T, int N, typename Options, typename Memory, typename Offset, typename Predicate>
LANEWISE_INLINE void prefetch_block(const Memory& source, const Offset& offset, const Predicate& predicate) {
  check_hints<action::prefetch, Options>();
  lanewise::check::needs(lanewise::check::feature::lsc);
  if (mask_for<1>(predicate).lane[0] == 0) return;
  memory::prefetch_block(place_for<T, action::prefetch>(source), offset_for<Memory>(offset), sizeof(T) * N);
}

} // namespace detail

template <typename T = detail::unstated, int N = 0, int VS = 1, typename Memory, typename First,
          typename... Rest, detail::if_memory<Memory> = 0,
          std::enable_if_t<(detail::is_option<First> || ... || detail::is_option<Rest>), int> = 0>
LANEWISE_INLINE void prefetch(const Memory& source, const First& first, const Rest&... rest) {
  using element = detail::element_for<T, Memory, std::conditional_t<detail::is_accessor<Memory>, char, void>>;
  using options = detail::options_in<First, Rest...>;
  constexpr int block = detail::first_length<N, 1>();
  if constexpr (detail::is_option<First> || detail::is_mask<First>) {
    detail::prefetch_block<element, block, options>(source, detail::missing, detail::operand_at<0>(first));
  } else if constexpr (detail::is_vector<First> &&
                       !(detail::is_view<First> && detail::length_v<First> == 1)) {
    constexpr int count = detail::address_count<N, VS, First, detail::unstated, detail::unstated>();
    detail::prefetch_scattered<element, count, options>(source, first, detail::operand_at<0>(rest...));
  } else {
    detail::prefetch_block<element, block, options>(source, first, detail::operand_at<0>(rest...));
  }
}

template <int VS, typename... Arguments> LANEWISE_INLINE void prefetch(const Arguments&... arguments) {
  esimd::prefetch<detail::unstated, 0, VS>(arguments...);
}

} // namespace sycl::ext::intel::esimd

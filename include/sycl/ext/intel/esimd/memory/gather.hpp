// Loads and stores with one byte offset for each lane.
//
//   gather<T, N, VS>(memory, offsets, [mask, [pass-through]], [properties])
//   scatter<T, N, VS>(memory, offsets, values, [mask], [properties])
//
// There are N / VS addresses with VS elements at each. `memory` is a pointer, an accessor or a local
// accessor; the `slm_` forms leave it out. With an accessor, an offset that is added to all lanes may come
// before the mask. The template arguments may be deduced, or be VS alone.
#pragma once

#include <sycl/ext/intel/esimd/detail/addresses.hpp>

namespace sycl::ext::intel::esimd {
namespace detail {

template <typename T, int VS> constexpr void check_elements_per_address() {
  static_assert(VS == 1 || sizeof(T) >= 4, "several elements per address need a type of 4 or 8 bytes");
  static_assert(VS <= 64 && (VS == 3 || vector::is_power_of_two(VS)),
                "the elements per address must be 1, 2, 3, 4, 8, 16, 32 or 64");
}

template <typename T, int N, int VS, typename Options, typename Memory, typename Offsets, typename Mask,
          typename PassThru>
LANEWISE_INLINE auto gather(const Memory& source, const Offsets& offsets, std::uint64_t start,
                            const Mask& mask, const PassThru& pass_thru) {
  using element = element_for<T, Memory, PassThru>;
  check_elements_per_address<element, VS>();
  constexpr int count = address_count<N, VS, Offsets, Mask, PassThru>();
  return gather_from<element, element, VS, Options>(source, addresses_for<count>(offsets, mask, start),
                                                    pass_thru);
}

template <typename T, int N, int VS, typename Options, typename Memory, typename Offsets, typename Values,
          typename Mask>
LANEWISE_INLINE void scatter(const Memory& target, const Offsets& offsets, std::uint64_t start,
                             const Values& values, const Mask& mask) {
  using element = element_for<T, Memory, Values>;
  check_elements_per_address<element, VS>();
  constexpr int count = address_count<N, VS, Offsets, Mask, Values>();
  scatter_to<element, element, VS, Options>(target, addresses_for<count>(offsets, mask, start), values);
}

/// Whether the operand where a mask could stand is an offset for all lanes. Only accessors take one.
template <typename Memory, typename Operand>
inline constexpr bool is_common_offset =
    is_accessor<Memory> && is_stated<Operand> && !is_mask<Operand> && length_v<Operand> <= 1;

} // namespace detail

template <typename T = detail::unstated, int N = 0, int VS = 1, typename Memory, typename Offsets,
          typename... Rest, detail::if_memory<Memory> = 0,
          std::enable_if_t<N != 0 || detail::is_vector<Offsets> || (detail::is_mask<Rest> || ...), int> = 0>
LANEWISE_INLINE auto gather(const Memory& source, const Offsets& offsets, const Rest&... rest) {
  using options = detail::options_in<Rest...>;
  using detail::operand_at;
  if constexpr (detail::is_common_offset<Memory, detail::operand_type<0, Rest...>>) {
    return detail::gather<T, N, VS, options>(source, offsets,
                                             detail::offset_for<Memory>(operand_at<0>(rest...)),
                                             operand_at<1>(rest...), detail::missing);
  } else {
    return detail::gather<T, N, VS, options>(source, offsets, 0, operand_at<0>(rest...),
                                             operand_at<1>(rest...));
  }
}

template <typename T = detail::unstated, int N = 0, int VS = 1, typename Memory, typename Offsets,
          typename Values, typename... Rest, detail::if_memory<Memory> = 0,
          std::enable_if_t<N != 0 || detail::is_vector<Values>, int> = 0>
LANEWISE_INLINE void scatter(const Memory& target, const Offsets& offsets, const Values& values,
                             const Rest&... rest) {
  using options = detail::options_in<Rest...>;
  using detail::operand_at;
  if constexpr (detail::is_common_offset<Memory, detail::operand_type<0, Rest...>>) {
    detail::scatter<T, N, VS, options>(target, offsets, detail::offset_for<Memory>(operand_at<0>(rest...)),
                                       values, operand_at<1>(rest...));
  } else {
    detail::scatter<T, N, VS, options>(target, offsets, 0, values, operand_at<0>(rest...));
  }
}

template <typename T = detail::unstated, int N = 0, int VS = 1, typename... Arguments>
LANEWISE_INLINE auto slm_gather(const Arguments&... arguments) {
  return esimd::gather<T, N, VS>(detail::slm_tag{}, arguments...);
}

template <typename T = detail::unstated, int N = 0, int VS = 1, typename... Arguments>
LANEWISE_INLINE void slm_scatter(const Arguments&... arguments) {
  esimd::scatter<T, N, VS>(detail::slm_tag{}, arguments...);
}

// The other ways to write the template arguments: VS alone, or T and N followed by an argument's type.
#define LANEWISE_SCATTERED_SPELLINGS(name)                                                                   \
  template <int VS, typename... Arguments> LANEWISE_INLINE auto name(const Arguments&... arguments) {        \
    return esimd::name<detail::unstated, 0, VS>(arguments...);                                               \
  }                                                                                                          \
  template <typename T, int N, typename Named, typename... Arguments>                                        \
  LANEWISE_INLINE auto name(const Arguments&... arguments) {                                                 \
    return esimd::name<T, N, 1>(arguments...);                                                               \
  }
LANEWISE_SCATTERED_SPELLINGS(gather)
LANEWISE_SCATTERED_SPELLINGS(scatter)
LANEWISE_SCATTERED_SPELLINGS(slm_gather)
LANEWISE_SCATTERED_SPELLINGS(slm_scatter)
#undef LANEWISE_SCATTERED_SPELLINGS

} // namespace sycl::ext::intel::esimd

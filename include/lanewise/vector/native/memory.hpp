// portable/memory.hpp, with a whole vector at a time where a warp runs the work-item.
#pragma once

#include <lanewise/vector/native/convert.hpp>
#include <lanewise/vector/portable/memory.hpp>

namespace lanewise::vector::native {

template <typename T, typename Offset, int N>
LANEWISE_INLINE lanes<T, N> gather(const char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                                   const lanes<T, N>& otherwise) {
  if (LANEWISE_ON_WARP) {
    lanes<T, N> result = otherwise;
    lanewise_whole_gather(&result, N, detail::warp_format<T>, base, convert<std::int64_t>(offsets).lane,
                          &enabled, 0);
    return result;
  }
  return portable::gather(base, offsets, enabled, otherwise);
}

template <typename T, typename Offset, int N>
LANEWISE_INLINE void scatter(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                             const lanes<T, N>& values) {
  if (LANEWISE_ON_WARP)
    lanewise_whole_scatter(&values, N, detail::warp_format<T>, base, convert<std::int64_t>(offsets).lane,
                           &enabled);
  else
    portable::scatter(base, offsets, enabled, values);
}

template <atomic_op Op, typename T>
std::uint64_t atomic_on_bits(void* address, std::uint64_t operand, std::uint64_t expected) {
  using bits = unsigned_of<sizeof(T)>;
  return __builtin_bit_cast(
      bits, portable::atomic_element<Op>(address, __builtin_bit_cast(T, static_cast<bits>(operand)),
                                         __builtin_bit_cast(T, static_cast<bits>(expected))));
}

template <atomic_op Op, typename T, typename Offset, int N>
LANEWISE_INLINE lanes<T, N> atomic(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                                   const lanes<T, N>& operand, const lanes<T, N>& expected) {
  if (LANEWISE_ON_WARP) {
    lanes<T, N> result = operand;
    lanewise_whole_update(&result, N, detail::warp_format<T>, base, convert<std::int64_t>(offsets).lane,
                          &enabled, &expected, atomic_on_bits<Op, T>);
    return result;
  }
  return portable::atomic<Op>(base, offsets, enabled, operand, expected);
}

} // namespace lanewise::vector::native

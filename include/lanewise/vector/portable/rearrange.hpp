// Primitives that move elements between lanes, or between lanes and consecutive memory.
#pragma once

#include <lanewise/vector/lanes.hpp>

namespace lanewise::vector::portable {

/// `first` points into a vector or into memory, and is aligned for a T.
template <typename T, typename Region> lanes<T, Region::length> read_region(const void* first) {
  lanes<T, Region::length> result;
  for (int i = 0; i < Region::length; ++i) result.lane[i] = read_element<T>(first, Region::position(i));
  return result;
}

/// A tuned form may rewrite the elements between those of the region with their own values, so only a
/// contiguous region may lie in memory that others share.
template <typename Region, typename T>
void write_region(void* first, const lanes<T, Region::length>& values) {
  const lanes<T, Region::length> copy = values; // The values may be the vector that is written to.
  for (int i = 0; i < Region::length; ++i) write_element(first, Region::position(i), copy.lane[i]);
}

/// Lane i is lane `indices[i]` of the table. Indices wrap round.
template <typename T, int TableLength, int N>
lanes<T, N> permute(const lanes<T, TableLength>& table, const lanes<std::uint16_t, N>& indices) {
  lanes<T, N> result;
  for (int i = 0; i < N; ++i) result.lane[i] = table.lane[indices.lane[i] % TableLength];
  return result;
}

/// Bit i is set where lane i is true.
template <int N> std::uint64_t mask_bits(const mask<N>& chosen) {
  static_assert(N <= 64);
  std::uint64_t bits = 0;
  for (int i = 0; i < N; ++i) bits |= std::uint64_t{chosen.lane[i] != 0} << i;
  return bits;
}

/// For each lane, the number of true lanes before it.
template <int N> LANEWISE_INLINE lanes<std::uint32_t, N> rank(const mask<N>& chosen) {
  lanes<std::uint32_t, N> result;
  std::uint32_t count = 0;
  for (int i = 0; i < N; ++i) {
    result.lane[i] = count;
    count += chosen.lane[i] != 0;
  }
  return result;
}

} // namespace lanewise::vector::portable

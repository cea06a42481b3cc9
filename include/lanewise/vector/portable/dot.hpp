// Dot products of packed integers.
#pragma once

#include <lanewise/vector/lanes.hpp>

namespace lanewise::vector::portable {

/// Each lane is the sum of the products of the four bytes of `a` and `b`, which are signed if their words
/// are.
template <typename A, typename B, int N>
lanes<std::int32_t, N> dot4(const lanes<A, N>& a, const lanes<B, N>& b) {
  const auto byte = [](auto word, int index) {
    using byte_type = std::conditional_t<std::is_signed_v<decltype(word)>, std::int8_t, std::uint8_t>;
    return convert_element<std::int32_t>(static_cast<byte_type>(word >> (8 * index)));
  };
  lanes<std::int32_t, N> result{};
  for (int i = 0; i < N; ++i) {
    for (int k = 0; k < 4; ++k) result.lane[i] += byte(a.lane[i], k) * byte(b.lane[i], k);
  }
  return result;
}

} // namespace lanewise::vector::portable

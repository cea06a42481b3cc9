// Byte dot products on one x86 register. LLVM does not find these instructions by itself.
#pragma once

#include <lanewise/vector/native/registers.hpp>

namespace lanewise::vector::native::x86 {

#if defined(__AVX512BW__)
inline constexpr int register_words = 16;
#elif defined(__AVX2__)
inline constexpr int register_words = 8;
#else
inline constexpr int register_words = 4;
#endif

template <int Words> using bytes = vec<char, 4 * Words>;
template <int Words> using shorts = vec<std::int16_t, 2 * Words>;
template <int Words> using words = vec<std::int32_t, Words>;

/// pmaddwd: the sums of neighbouring products.
template <int Words> LANEWISE_INLINE words<Words> dot2(const shorts<Words>& a, const shorts<Words>& b) {
  if constexpr (Words == 16)
    return __builtin_ia32_pmaddwd512(a, b);
  else if constexpr (Words == 8)
    return __builtin_ia32_pmaddwd256(a, b);
  else
    return __builtin_ia32_pmaddwd128(a, b);
}

#ifdef __SSSE3__
/// pmaddubsw: the same for unsigned by signed bytes, saturating.
template <int Words> LANEWISE_INLINE shorts<Words> dot2_bytes(const bytes<Words>& a, const bytes<Words>& b) {
  if constexpr (Words == 16)
    return __builtin_ia32_pmaddubsw512(a, b);
  else if constexpr (Words == 8)
    return __builtin_ia32_pmaddubsw256(a, b);
  else
    return __builtin_ia32_pmaddubsw128(a, b);
}
#endif

#if (defined(__AVX512VNNI__) && defined(__AVX512VL__)) || (defined(__AVXVNNI__) && !defined(__AVX512BW__))
#define LANEWISE_VNNI
/// vpdpbusd: adds four products of unsigned by signed bytes.
template <int Words>
LANEWISE_INLINE words<Words> add_dot4_bytes(const words<Words>& sums, const bytes<Words>& a,
                                            const bytes<Words>& b) {
  const auto x = __builtin_bit_cast(vec<std::uint8_t, 4 * Words>, a);
  if constexpr (Words == 16)
    return __builtin_ia32_vpdpbusd512(sums, x, b);
  else if constexpr (Words == 8)
    return __builtin_ia32_vpdpbusd256(sums, x, b);
  else
    return __builtin_ia32_vpdpbusd128(sums, x, b);
}
#endif

template <typename A, typename B, int Words>
LANEWISE_INLINE lanes<std::int32_t, Words> dot4(const lanes<A, Words>& a, const lanes<B, Words>& b) {
#ifdef __SSSE3__
  if constexpr (std::is_signed_v<B>) {
    const bytes<Words> x = load<char, 4 * Words>(a.lane);
    const bytes<Words> y = load<char, 4 * Words>(b.lane);
#ifdef LANEWISE_VNNI
    // Flipping a signed byte's top bit adds 128, which is then taken out of the sum.
    if constexpr (std::is_signed_v<A>)
      return pack<std::int32_t, Words>(add_dot4_bytes<Words>(0, x ^ '\x80', y) -
                                       add_dot4_bytes<Words>(0, '\x80', y));
    return pack<std::int32_t, Words>(add_dot4_bytes<Words>(0, x, y));
#else
    // Taking the top bit of `a` apart from the other seven keeps both sums clear of saturation.
    const shorts<Words> low = dot2_bytes<Words>(x & '\x7f', y);
    const shorts<Words> top = dot2_bytes<Words>(x & '\x80', y);
    // Two products of signed bytes can reach 2^15, but never -2^15, so their negation fits.
    if constexpr (std::is_signed_v<A>)
      return pack<std::int32_t, Words>(dot2<Words>(top - low, shorts<Words>(-1)));
    return pack<std::int32_t, Words>(dot2<Words>(low, shorts<Words>(1)) + dot2<Words>(top, shorts<Words>(1)));
#endif
  } else if constexpr (std::is_signed_v<A>) {
    return x86::dot4(b, a);
  }
#endif
  using pair_a = std::conditional_t<std::is_signed_v<A>, std::int16_t, std::uint16_t>;
  using pair_b = std::conditional_t<std::is_signed_v<B>, std::int16_t, std::uint16_t>;
  const auto x = load<pair_a, 2 * Words>(a.lane);
  const auto y = load<pair_b, 2 * Words>(b.lane);
  const auto widen = [](const auto& pairs) LANEWISE_INLINE_LAMBDA {
    return __builtin_convertvector(pairs >> 8, shorts<Words>);
  };
  return pack<std::int32_t, Words>(dot2<Words>(widen(x << 8), widen(y << 8)) +
                                   dot2<Words>(widen(x), widen(y)));
}

} // namespace lanewise::vector::native::x86

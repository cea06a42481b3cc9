// portable/dot.hpp, with clang's vector types.
#pragma once

#include <lanewise/vector/native/registers.hpp>

#ifdef __SSE2__
#include <lanewise/vector/native/x86/dot.hpp>
#endif

namespace lanewise::vector::native {

template <int Index, typename Word, int N>
LANEWISE_INLINE vec<std::int32_t, N> byte_of(const lanes<Word, N>& a) {
  return __builtin_convertvector((unpack(a) << (24 - (8 * Index))) >> 24, vec<std::int32_t, N>);
}

template <typename A, typename B, int N>
LANEWISE_INLINE lanes<std::int32_t, N> dot4(const lanes<A, N>& a, const lanes<B, N>& b) {
  if (LANEWISE_ON_WARP) {
    lanes<std::int32_t, N> result;
    lanewise_whole_dot4(&result, N, sizeof(std::int32_t), &a, &b,
                        std::is_signed_v<A> + (2 * std::is_signed_v<B>));
    return result;
  }
  if constexpr (is_long<A, N>) {
    return by_chunks<std::int32_t, chunk_length<A>>(LANEWISE_ON_CHUNKS(dot4), a, b);
  } else {
#ifdef __SSE2__
    if constexpr (N % 4 == 0) {
      constexpr int words = (N & -N) < x86::register_words ? (N & -N) : x86::register_words;
      if (!LANEWISE_ON_GPU) return by_chunks<std::int32_t, words>(LANEWISE_ON_CHUNKS(x86::dot4), a, b);
    }
#endif
    return pack<std::int32_t, N>((byte_of<0>(a) * byte_of<0>(b)) + (byte_of<1>(a) * byte_of<1>(b)) +
                                 (byte_of<2>(a) * byte_of<2>(b)) + (byte_of<3>(a) * byte_of<3>(b)));
  }
}

} // namespace lanewise::vector::native

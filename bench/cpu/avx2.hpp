// What the hand-written baselines share.
#pragma once

#include "baselines.hpp"

#include <immintrin.h>

namespace lanewise::bench::avx2 {

using operands::half_bits;

template <typename Operands>
baseline by_hand(void (*solve)(Operands), const Operands& p, const char* name = "AVX2") {
  return {name, [=] { solve(p); }};
}

/// Each baseline that writes much is timed both through the cache and, with `Streaming`, past it.
template <bool Streaming> void store(void* to, __m256 values) {
  Streaming ? _mm256_stream_ps(static_cast<float*>(to), values)
            : _mm256_store_ps(static_cast<float*>(to), values);
}

template <typename Operands>
baseline streaming(void (*solve)(Operands), const Operands& p,
                   const char* name = "AVX2, non-temporal stores") {
  return {name, [=] { solve(p); }, true};
}

inline __m256i load_words(const void* from) { return _mm256_loadu_si256(static_cast<const __m256i*>(from)); }

inline __m256 load_halves(const half_bits* from) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

inline void widen(float* to, const half_bits* from, std::size_t count) {
  for (std::size_t i = 0; i < count; i += 8) _mm256_storeu_ps(to + i, load_halves(from + i));
}

inline half_bits to_half(float value) { return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT); }

inline float sum_of(__m256 v) {
  __m128 x = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
  x += _mm_movehl_ps(x, x);
  return x[0] + x[1];
}

#ifdef __AVX512F__
inline float sum_of(__m512 v) { return _mm512_reduce_add_ps(v); }
#endif

inline int sum_of(__m256i v) {
  __m128i x = _mm_add_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
  x = _mm_add_epi32(x, _mm_unpackhi_epi64(x, x));
  return _mm_cvtsi128_si32(_mm_add_epi32(x, _mm_srli_epi64(x, 32)));
}

} // namespace lanewise::bench::avx2

// What the hand-written baselines share.
#pragma once

#include "baselines.hpp"

#include <immintrin.h>
#include <type_traits>

namespace lanewise::bench::avx2 {

using operands::half_bits;

/// How a baseline treats memory. Which way is fastest depends on the machine, so each that may be is timed.
enum form : std::uint8_t {
  plain = 0,
  streaming = 1,
  prefetching = 2,
  streaming_and_prefetching = 3,
  /// Only as far as the second cache.
  prefetching_far = 4,
  streaming_and_prefetching_far = 5
};

constexpr bool streams(form how) { return (how & streaming) != 0; }
/// The cache that it prefetches into, or 0.
constexpr int prefetch_level(form how) { return how / 2; }

template <typename Operands>
baseline by_hand(void (*solve)(Operands), const Operands& p, const char* name = "AVX2", form how = plain) {
  return {name, [=] { solve(p); }, streams(how), prefetch_level(how)};
}

/// `solver` takes a form as a constant, and gives the function.
template <form... Forms, typename Solver, typename Operands>
baselines in_forms(Solver solver, const Operands& p, const char* name = "AVX2") {
  return {by_hand(solver(std::integral_constant<form, Forms>()), p, name, Forms)...};
}

template <typename Solver, typename Operands>
baselines in_every_form(Solver solver, const Operands& p, const char* name = "AVX2") {
  return in_forms<plain, streaming, prefetching, streaming_and_prefetching, prefetching_far,
                  streaming_and_prefetching_far>(solver, p, name);
}

template <typename Solver, typename Operands>
baselines in_cached_forms(Solver solver, const Operands& p, const char* name = "AVX2") {
  return in_forms<plain, prefetching, prefetching_far>(solver, p, name);
}

inline baselines operator+(baselines first, const baselines& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

template <form Form> void store(void* to, __m256 values) {
  streams(Form) ? _mm256_stream_ps(static_cast<float*>(to), values)
                : _mm256_store_ps(static_cast<float*>(to), values);
}

constexpr std::ptrdiff_t usual_lead(form how) { return std::ptrdiff_t{2048} * prefetch_level(how); }

/// Asks for the line that is `lead` bytes past `from`.
template <form Form> void prefetch(const void* from, std::ptrdiff_t lead = usual_lead(Form)) {
  if constexpr (prefetch_level(Form) != 0)
    __builtin_prefetch(static_cast<const char*>(from) + lead, 0, 4 - prefetch_level(Form));
}

template <form Form> void prefetch_output(const void* from, std::ptrdiff_t lead = usual_lead(Form)) {
  if (!streams(Form)) prefetch<Form>(from, lead);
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

// The widest registers of the processor, for the baselines that are bound by arithmetic.
#pragma once

#include <immintrin.h>
#include <initializer_list>

namespace lanewise::bench::widest {

#ifdef __AVX512F__
inline constexpr const char* name = "AVX-512";
using floats = __m512;
inline floats max(floats a, floats b) { return _mm512_max_ps(a, b); }
inline floats round(floats x) {
  return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
inline floats scale(floats x, floats exponent) { return _mm512_scalef_ps(x, exponent); }
inline void stream(floats* to, floats values) { _mm512_stream_ps(reinterpret_cast<float*>(to), values); }
#else
inline constexpr const char* name = "AVX2";
using floats = __m256;
inline floats max(floats a, floats b) { return _mm256_max_ps(a, b); }
inline floats round(floats x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
inline floats scale(floats x, floats exponent) {
  return _mm256_castsi256_ps(
      _mm256_add_epi32(_mm256_castps_si256(x), _mm256_slli_epi32(_mm256_cvtps_epi32(exponent), 23)));
}
inline void stream(floats* to, floats values) { _mm256_stream_ps(reinterpret_cast<float*>(to), values); }
#endif

inline constexpr int lanes = sizeof(floats) / sizeof(float);
inline constexpr float log2_e = 1.44269504F;

/// 2^x for x up to 0, to about 3 parts in 10 million. It gives no denormals.
inline floats exp2(floats x) {
  x = max(x, floats{} - 125);
  const floats whole = round(x);
  floats power = floats{} + 0.00133908633F;
  for (const float term : {0.00967603177F, 0.0555035695F, 0.240221068F, 0.693147182F, 1.00000012F})
    power = (power * (x - whole)) + term;
  return scale(power, whole);
}

} // namespace lanewise::bench::widest

#include "baselines.hpp"

#include <cmath>
#include <immintrin.h>

namespace lanewise::bench::avx2 {
namespace {

__m256 load_halves(const std::uint16_t* from) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

float sum_of(__m256 v) {
  __m128 x = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
  x += _mm_movehl_ps(x, x);
  return x[0] + x[1];
}

int sum_of(__m256i v) {
  __m128i x = _mm_add_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
  x = _mm_add_epi32(x, _mm_unpackhi_epi64(x, x));
  return _mm_cvtsi128_si32(_mm_add_epi32(x, _mm_srli_epi64(x, 32)));
}

template <typename Store>
void triad_with(float* a, const float* b, const float* c, float scale, std::size_t count, Store store) {
#pragma omp parallel
  {
    const __m256 factor = _mm256_set1_ps(scale);
#pragma omp for schedule(static) nowait
    for (std::size_t i = 0; i < count; i += 32) {
      for (std::size_t j = i; j < i + 32; j += 8)
        store(a + j, _mm256_fmadd_ps(factor, _mm256_load_ps(c + j), _mm256_load_ps(b + j)));
    }
    _mm_sfence();
  }
}

/// `dot` takes 32 bytes of each operand and gives eight partial sums.
template <typename Dot>
void dot_products_with(int* out, const int* rows, const int* queries, int row_count, int query_count,
                       int words, Dot dot) {
#pragma omp parallel for collapse(2) schedule(static)
  for (std::ptrdiff_t query = 0; query < query_count; ++query) {
    for (std::ptrdiff_t row = 0; row < row_count; ++row) {
      const int* const a = rows + (row * words);
      const int* const b = queries + (query * words);
      __m256i sums[4] = {};
      for (std::ptrdiff_t i = 0; i < words; i += 32) {
        for (std::ptrdiff_t j = 0; j < 4; ++j)
          sums[j] = _mm256_add_epi32(sums[j], dot(a + i + (8 * j), b + i + (8 * j)));
      }
      out[(query * row_count) + row] =
          sum_of(_mm256_add_epi32(_mm256_add_epi32(sums[0], sums[1]), _mm256_add_epi32(sums[2], sums[3])));
    }
  }
}

} // namespace

void triad(float* a, const float* b, const float* c, float scale, std::size_t count) {
  triad_with(a, b, c, scale, count, [](float* to, __m256 values) { _mm256_store_ps(to, values); });
}

void streaming_triad(float* a, const float* b, const float* c, float scale, std::size_t count) {
  triad_with(a, b, c, scale, count, [](float* to, __m256 values) { _mm256_stream_ps(to, values); });
}

void rms_norm(std::uint16_t* out, const std::uint16_t* in, const std::uint16_t* weights, int rows, int width,
              float epsilon) {
#pragma omp parallel for schedule(static)
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    const std::uint16_t* const x = in + (row * width);
    __m256 squares[8] = {};
    for (std::ptrdiff_t i = 0; i < width; i += 64) {
      for (std::ptrdiff_t j = 0; j < 8; ++j) {
        const __m256 values = load_halves(x + i + (8 * j));
        squares[j] = _mm256_fmadd_ps(values, values, squares[j]);
      }
    }
    const float sum = sum_of(((squares[0] + squares[1]) + (squares[2] + squares[3])) +
                             ((squares[4] + squares[5]) + (squares[6] + squares[7])));
    const __m256 scale = _mm256_set1_ps(1 / std::sqrt((sum / static_cast<float>(width)) + epsilon));
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < width; i += 8) {
      const __m256 values = load_halves(x + i) * scale * load_halves(weights + i);
      _mm_storeu_si128(reinterpret_cast<__m128i*>(out + (row * width) + i),
                       _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
    }
  }
}

void widening_dot_products(int* out, const int* rows, const int* queries, int row_count, int query_count,
                           int words) {
  dot_products_with(out, rows, queries, row_count, query_count, words, [](const int* a, const int* b) {
    const auto widen = [](const int* from) {
      return _mm256_cvtepi8_epi16(_mm_load_si128(reinterpret_cast<const __m128i*>(from)));
    };
    return _mm256_add_epi32(_mm256_madd_epi16(widen(a), widen(b)),
                            _mm256_madd_epi16(widen(a + 4), widen(b + 4)));
  });
}

void splitting_dot_products(int* out, const int* rows, const int* queries, int row_count, int query_count,
                            int words) {
  dot_products_with(out, rows, queries, row_count, query_count, words, [](const int* a, const int* b) {
    const __m256i x = _mm256_load_si256(reinterpret_cast<const __m256i*>(a));
    const __m256i y = _mm256_load_si256(reinterpret_cast<const __m256i*>(b));
    const __m256i top = _mm256_set1_epi8(-128);
    const __m256i ones = _mm256_set1_epi16(1);
    return _mm256_sub_epi32(_mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_andnot_si256(top, x), y), ones),
                            _mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_and_si256(top, x), y), ones));
  });
}

} // namespace lanewise::bench::avx2

#include "avx2.hpp"

#include <algorithm>
#include <cblas.h>
#include <cmath>
#include <memory>
#include <omp.h>

namespace lanewise::bench::avx2 {
namespace {

template <bool Streaming> void triad(operands::triad p) {
#pragma omp parallel firstprivate(p)
  {
    const __m256 factor = _mm256_set1_ps(p.scale);
#pragma omp for schedule(static) nowait
    for (std::size_t i = 0; i < p.count; i += 32) {
      for (std::size_t j = 0; j < 32; j += 8) {
        const __m256 sum = _mm256_fmadd_ps(factor, _mm256_load_ps(p.c + i + j), _mm256_load_ps(p.b + i + j));
        Streaming ? _mm256_stream_ps(p.a + i + j, sum) : _mm256_store_ps(p.a + i + j, sum);
      }
    }
    _mm_sfence();
  }
}

void rms_norm(operands::rms_norm p) {
#pragma omp parallel for schedule(static) firstprivate(p)
  for (std::ptrdiff_t row = 0; row < p.rows; ++row) {
    const half_bits* const x = p.in + (row * p.width);
    __m256 squares[8] = {};
    for (std::ptrdiff_t i = 0; i < p.width; i += 64) {
      for (std::ptrdiff_t j = 0; j < 8; ++j) {
        const __m256 values = load_halves(x + i + (8 * j));
        squares[j] = _mm256_fmadd_ps(values, values, squares[j]);
      }
    }
    const float sum = sum_of(((squares[0] + squares[1]) + (squares[2] + squares[3])) +
                             ((squares[4] + squares[5]) + (squares[6] + squares[7])));
    const __m256 scale = _mm256_set1_ps(1 / std::sqrt((sum / static_cast<float>(p.width)) + p.epsilon));
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < p.width; i += 8) {
      const __m256 values = load_halves(x + i) * scale * load_halves(p.weights + i);
      _mm_storeu_si128(reinterpret_cast<__m128i*>(p.out + (row * p.width) + i),
                       _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
    }
  }
}

constexpr float log2_e = 1.44269504F;

/// 2^x for x up to 0, to about 3 parts in 10 million. It gives no denormals.
__m256 exp2_of(__m256 x) {
  x = _mm256_max_ps(x, _mm256_set1_ps(-125));
  const __m256 whole = _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
  __m256 power = _mm256_set1_ps(0.00133908633F);
  for (const float term : {0.00967603177F, 0.0555035695F, 0.240221068F, 0.693147182F, 1.00000012F})
    power = _mm256_fmadd_ps(power, x - whole, _mm256_set1_ps(term));
  return _mm256_castsi256_ps(
      _mm256_add_epi32(_mm256_castps_si256(power), _mm256_slli_epi32(_mm256_cvtps_epi32(whole), 23)));
}

void softmax(operands::softmax p) {
  constexpr int width = operands::softmax::width;
#pragma omp parallel for schedule(static) firstprivate(p)
  for (std::ptrdiff_t row = 0; row < p.rows; ++row) {
    const float* const x = p.in + (row * width);
    float* const y = p.out + (row * width);
    __m256 peaks[4];
    std::fill_n(peaks, 4, _mm256_set1_ps(-INFINITY));
    for (int i = 0; i < width; i += 32) {
      for (int j = 0; j < 4; ++j) peaks[j] = _mm256_max_ps(peaks[j], _mm256_load_ps(x + i + (8 * j)));
    }
    const __m256 peak = _mm256_max_ps(_mm256_max_ps(peaks[0], peaks[1]), _mm256_max_ps(peaks[2], peaks[3]));
    const float shift = std::max({peak[0], peak[1], peak[2], peak[3], peak[4], peak[5], peak[6], peak[7]});
    __m256 sums[4] = {};
    for (int i = 0; i < width; i += 32) {
      for (int j = 0; j < 4; ++j) {
        const __m256 power = exp2_of((_mm256_load_ps(x + i + (8 * j)) - shift) * log2_e);
        _mm256_store_ps(y + i + (8 * j), power);
        sums[j] += power;
      }
    }
    const float scale = 1 / sum_of((sums[0] + sums[1]) + (sums[2] + sums[3]));
#pragma GCC unroll 4
    for (int i = 0; i < width; i += 8) _mm256_store_ps(y + i, _mm256_load_ps(y + i) * scale);
  }
}

/// Four columns of eight rows become four rows.
void transpose_block(float* out, const float* in, std::ptrdiff_t pitch) {
  __m256 rows[4];
  for (int i = 0; i < 4; ++i) rows[i] = _mm256_loadu2_m128(in + ((i + 4) * pitch), in + (i * pitch));
  const __m256 pairs[] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3]),
                          _mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
  for (int i = 0; i < 4; i += 2) {
    _mm256_store_ps(out + (i * pitch), _mm256_shuffle_ps(pairs[i], pairs[i + 1], 0x44));
    _mm256_store_ps(out + ((i + 1) * pitch), _mm256_shuffle_ps(pairs[i], pairs[i + 1], 0xee));
  }
}

template <int Tile> void transpose(operands::transpose p) {
#pragma omp parallel for collapse(2) schedule(static) firstprivate(p)
  for (std::ptrdiff_t top = 0; top < p.size; top += Tile) {
    for (std::ptrdiff_t left = 0; left < p.size; left += Tile) {
      for (std::ptrdiff_t x = left; x < left + Tile; x += 4) {
        for (std::ptrdiff_t y = top; y < top + Tile; y += 8)
          transpose_block(p.out + (x * p.size) + y, p.in + (y * p.size) + x, p.size);
      }
    }
  }
}

void stencil(operands::stencil p) {
#pragma omp parallel for schedule(static) firstprivate(p)
  for (std::ptrdiff_t row = 0; row < p.size; ++row) {
#pragma GCC unroll 4
    for (int i = 0; i < p.size; i += 8) {
      const float* const x = p.in + (row * p.pitch) + i;
      const __m256 around = (_mm256_load_ps(x - p.pitch) + _mm256_load_ps(x + p.pitch)) +
                            (_mm256_loadu_ps(x - 1) + _mm256_loadu_ps(x + 1));
      _mm256_store_ps(p.out + (row * p.size) + i,
                      (_mm256_load_ps(x) * (1 - (4 * p.rate))) + (around * p.rate));
    }
  }
}

// Attention keeps 16 queries across the lanes of two registers, which makes its softmax elementwise.

constexpr int features = operands::attention::features;
/// Keys to a step. Being equal to the features lets one product serve both halves of the step.
constexpr int keys = features;
using panel = __m256[features][2];

/// c[i] = c[i] * keep + the sum over k of a[i * RowStep + k * DepthStep] * b[k].
template <int RowStep, int DepthStep>
void multiply(panel& c, const __m256 (&keep)[2], const float* a, const panel& b) {
  for (int first = 0; first < features; first += 4) {
    __m256 sums[4][2];
    for (int i = 0; i < 8; ++i) sums[i / 2][i % 2] = c[first + (i / 2)][i % 2] * keep[i % 2];
#pragma GCC unroll 4
    for (int k = 0; k < features; ++k) {
      for (int i = 0; i < 4; ++i) {
        const __m256 factor = _mm256_set1_ps(a[((first + i) * RowStep) + (k * DepthStep)]);
        for (int j = 0; j < 2; ++j) sums[i][j] = _mm256_fmadd_ps(factor, b[k][j], sums[i][j]);
      }
    }
    for (int i = 0; i < 8; ++i) c[first + (i / 2)][i % 2] = sums[i / 2][i % 2];
  }
}

class sixteen_queries {
public:
  void start(const half_bits* queries) {
    for (int i = 0; i < 16 * features; ++i)
      queries_[i % features][i / features / 8][i / features % 8] = _cvtsh_ss(queries[i]) * (log2_e / 8);
    std::fill_n(peak_, 2, _mm256_set1_ps(-1e30F));
  }

  void step(const float* k, const float* v, panel& scores) {
    __m256 decay[2] = {};
    multiply<features, 1>(scores, decay, k, queries_);
    for (int j = 0; j < 2; ++j) {
      __m256 peak = peak_[j];
      for (auto& score : scores) peak = _mm256_max_ps(peak, score[j]);
      decay[j] = exp2_of(peak_[j] - peak);
      __m256 sum = sum_[j] * decay[j];
#pragma GCC unroll 4
      for (auto& score : scores) sum += score[j] = exp2_of(score[j] - peak);
      peak_[j] = peak;
      sum_[j] = sum;
    }
    multiply<1, features>(weighted_, decay, v, scores);
  }

  void finish(half_bits* out) const {
    for (int i = 0; i < 2 * features; ++i) {
      const __m256 values = weighted_[i / 2][i % 2] / sum_[i % 2];
      for (int lane = 0; lane < 8; ++lane)
        out[(((i % 2 * 8) + lane) * features) + (i / 2)] = to_half(values[lane]);
    }
  }

private:
  panel queries_;
  panel weighted_ = {};
  __m256 peak_[2];
  __m256 sum_[2] = {};
};

void attention(operands::attention p) {
  constexpr int blocks = 8;
#pragma omp parallel for schedule(static) firstprivate(p)
  for (std::ptrdiff_t top = 0; top < std::ptrdiff_t{p.heads} * p.length; top += 16 * blocks) {
    sixteen_queries queries[blocks];
    panel scores = {};
    alignas(64) float k[keys * features];
    alignas(64) float v[keys * features];
    for (int i = 0; i < blocks; ++i) queries[i].start(p.q + ((top + (16 * i)) * features));
    const std::ptrdiff_t head = top - (top % p.length);
    for (std::ptrdiff_t key = head; key < head + p.length; key += keys) {
      widen(k, p.k + (key * features), std::size(k));
      widen(v, p.v + (key * features), std::size(v));
      for (sixteen_queries& block : queries) block.step(k, v, scores);
    }
    for (int i = 0; i < blocks; ++i) queries[i].finish(p.out + ((top + (16 * i)) * features));
  }
}

} // namespace

baselines baselines_for(const operands::triad& p) { return {by_hand(triad<false>, p)}; }
baseline streaming_triad(const operands::triad& p) {
  return by_hand(triad<true>, p, "AVX2, non-temporal stores");
}
baselines baselines_for(const operands::rms_norm& p) { return {by_hand(rms_norm, p)}; }
baselines baselines_for(const operands::softmax& p) { return {by_hand(softmax, p)}; }
baselines baselines_for(const operands::transpose& p) {
  return {by_hand(transpose<32>, p), by_hand(transpose<64>, p)};
}
baselines baselines_for(const operands::stencil& p) { return {by_hand(stencil, p)}; }
baselines baselines_for(const operands::attention& p) { return {by_hand(attention, p)}; }

baselines baselines_for(const operands::gemm& p) {
  const std::size_t count = std::size_t{1} * p.size * p.size;
  const auto floats = std::make_shared<std::vector<float>>(2 * count);
  widen(floats->data(), p.a, count);
  widen(floats->data() + count, p.b, count);
  return {{"OpenBLAS sgemm", [=] {
             cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, p.size, p.size, p.size, 1, floats->data(),
                         p.size, floats->data() + count, p.size, 0, p.c, p.size);
           }}};
}

void set_threads(int count) {
  omp_set_num_threads(count);
  openblas_set_num_threads(count);
}

} // namespace lanewise::bench::avx2

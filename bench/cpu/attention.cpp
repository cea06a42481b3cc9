// Attention keeps its queries across the lanes of two registers, which makes its softmax elementwise.
#include "avx2.hpp"
#include "widest.hpp"

#include <algorithm>

namespace lanewise::bench::avx2 {
namespace {

using widest::floats;
using widest::lanes;

constexpr int features = operands::attention::features;
/// Keys to a step. Being equal to the features lets one product serve both halves of the step.
constexpr int keys = features;
using panel = floats[features][2];

/// c[i] = c[i] * keep + the sum over k of a[i * RowStep + k * DepthStep] * b[k].
template <int RowStep, int DepthStep>
void multiply(panel& c, const floats (&keep)[2], const float* a, const panel& b) {
  // Half of the registers hold sums.
  constexpr int rows = lanes / 2;
  for (int first = 0; first < features; first += rows) {
    floats sums[rows][2];
#pragma GCC unroll 16
    for (int i = 0; i < 2 * rows; ++i) sums[i / 2][i % 2] = c[first + (i / 2)][i % 2] * keep[i % 2];
#pragma GCC unroll 4
    for (int k = 0; k < features; ++k) {
#pragma GCC unroll 16
      for (int i = 0; i < 2 * rows; ++i)
        sums[i / 2][i % 2] += a[((first + (i / 2)) * RowStep) + (k * DepthStep)] * b[k][i % 2];
    }
#pragma GCC unroll 16
    for (int i = 0; i < 2 * rows; ++i) c[first + (i / 2)][i % 2] = sums[i / 2][i % 2];
  }
}

class query_block {
public:
  static constexpr int length = 2 * lanes;

  void start(const half_bits* queries) {
    for (int i = 0; i < length * features; ++i)
      queries_[i % features][i / features / lanes][i / features % lanes] =
          _cvtsh_ss(queries[i]) * (widest::log2_e / 8);
    std::fill_n(peak_, 2, floats{} - 1e30F);
  }

  void step(const float* k, const float* v, panel& scores) {
    floats decay[2] = {};
    multiply<features, 1>(scores, decay, k, queries_);
    for (int j = 0; j < 2; ++j) {
      floats peak = peak_[j];
      for (auto& score : scores) peak = widest::max(peak, score[j]);
      decay[j] = widest::exp2(peak_[j] - peak);
      floats sum = sum_[j] * decay[j];
#pragma GCC unroll 4
      for (auto& score : scores) sum += score[j] = widest::exp2(score[j] - peak);
      peak_[j] = peak;
      sum_[j] = sum;
    }
    multiply<1, features>(weighted_, decay, v, scores);
  }

  void finish(half_bits* out) const {
    for (int i = 0; i < 2 * features; ++i) {
      const floats values = weighted_[i / 2][i % 2] / sum_[i % 2];
      for (int lane = 0; lane < lanes; ++lane)
        out[(((i % 2 * lanes) + lane) * features) + (i / 2)] = to_half(values[lane]);
    }
  }

private:
  panel queries_;
  panel weighted_ = {};
  floats peak_[2];
  floats sum_[2] = {};
};

void attention(operands::attention p) {
  constexpr int rows = 128;
  constexpr int blocks = rows / query_block::length;
#pragma omp parallel for schedule(runtime) firstprivate(p)
  for (std::ptrdiff_t top = 0; top < std::ptrdiff_t{p.heads} * p.length; top += rows) {
    query_block queries[blocks];
    panel scores = {};
    alignas(64) float k[keys * features];
    alignas(64) float v[keys * features];
    for (int i = 0; i < blocks; ++i) queries[i].start(p.q + ((top + (query_block::length * i)) * features));
    const std::ptrdiff_t head = top - (top % p.length);
    for (std::ptrdiff_t key = head; key < head + p.length; key += keys) {
      widen(k, p.k + (key * features), std::size(k));
      widen(v, p.v + (key * features), std::size(v));
      for (query_block& block : queries) block.step(k, v, scores);
    }
    for (int i = 0; i < blocks; ++i)
      queries[i].finish(p.out + ((top + (query_block::length * i)) * features));
  }
}

} // namespace

baselines baselines_for(const operands::attention& p) { return {by_hand(attention, p, widest::name)}; }

} // namespace lanewise::bench::avx2

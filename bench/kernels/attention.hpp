#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// A dpas result: 8 rows of 16.
using score_block = simd<float, 8 * 16>;

/// Gives every element the result of combining its whole row.
template <typename Combine> score_block across_rows(score_block block, Combine combine) {
  auto rows = block.bit_cast_view<float, 8, 16>();
  simd<float, 64> x8 = combine(rows.select<8, 1, 8, 1>(0, 0).read(), rows.select<8, 1, 8, 1>(0, 8).read());
  simd<float, 32> x4 = combine(x8.select<32, 2>(0).read(), x8.select<32, 2>(1).read());
  simd<float, 16> x2 = combine(x4.select<16, 2>(0).read(), x4.select<16, 2>(1).read());
  const simd<float, 8> x1 = combine(x2.select<8, 2>(0).read(), x2.select<8, 2>(1).read());
  return x1.replicate_vs_w_hs<8, 1, 16, 0>(0);
}

/// Flash attention: softmax(Q K^T / 8) V for each head, with 64 features and no mask. The arrays are
/// [head][position][feature], and the length is a multiple of 128.
inline sycl::event attention(sycl::queue& queue, half* out, const half* q, const half* k, const half* v,
                             unsigned heads, unsigned length) {
  using esimd::xmx::dpas;
  // A work-item takes 2 blocks of 8 queries. Each step takes 4 blocks of 16 keys.
  constexpr int query_blocks = 2;
  constexpr int key_blocks = 4;
  constexpr int feature_blocks = 4;
  constexpr float scale = 1.44269504F / 8; // exp2 takes the place of exp
  const surface<const half> queries{q, 64, heads * length};
  const surface<const std::uint32_t> key_pairs{reinterpret_cast<const std::uint32_t*>(k), 32, heads * length};
  const surface<const half> values{v, 64, heads * length};
  const surface<half> results{out, 64, heads * length};
  const sycl::nd_range<2> range({heads, length / (8 * query_blocks)}, {1, 8});
  return queue.parallel_for(range, [=](sycl::nd_item<2> item) SYCL_ESIMD_KERNEL {
    const int head = item.get_global_id(0) * length;
    const int top = head + (item.get_global_id(1) * 8 * query_blocks);
    simd<half, 8 * 16> query[query_blocks][feature_blocks];
    score_block weighted[query_blocks][feature_blocks];
    score_block greatest[query_blocks];
    score_block sums[query_blocks];
#pragma unroll
    for (int m = 0; m < query_blocks; ++m) {
      greatest[m] = -1e30F;
      sums[m] = 0;
#pragma unroll
      for (int f = 0; f < feature_blocks; ++f) {
        query[m][f] = queries.load<16, 8>(f * 16, top + (m * 8));
        weighted[m][f] = 0;
      }
    }

    for (int key = head; key < head + static_cast<int>(length); key += 16 * key_blocks) {
      score_block scores[query_blocks][key_blocks];
#pragma unroll
      for (int n = 0; n < key_blocks; ++n) {
#pragma unroll
        for (int m = 0; m < query_blocks; ++m) scores[m][n] = 0;
#pragma unroll
        for (int f = 0; f < feature_blocks; ++f) {
          // Transposing pairs of features gives K^T in VNNI order.
          simd<std::uint32_t, 8 * 16> words = key_pairs.load<8, 16, true>(f * 8, key + (n * 16));
          const simd<half, 16 * 16> keys = words.bit_cast_view<half>();
#pragma unroll
          for (int m = 0; m < query_blocks; ++m)
            scores[m][n] = dpas<8, 8, float>(scores[m][n], keys, query[m][f]);
        }
      }

      simd<half, 8 * 16> weights[query_blocks][key_blocks];
#pragma unroll
      for (int m = 0; m < query_blocks; ++m) {
        score_block peak = greatest[m];
#pragma unroll
        for (int n = 0; n < key_blocks; ++n) peak = esimd::max(peak, scores[m][n]);
        peak = across_rows(peak, [](const auto& x, const auto& y) { return esimd::max(x, y); });
        const score_block decay = esimd::exp2((greatest[m] - peak) * scale);
        greatest[m] = peak;
        sums[m] *= decay;
#pragma unroll
        for (int f = 0; f < feature_blocks; ++f) weighted[m][f] *= decay;
#pragma unroll
        for (int n = 0; n < key_blocks; ++n) {
          const score_block weight = esimd::exp2((scores[m][n] - peak) * scale);
          sums[m] += weight;
          weights[m][n] = weight;
        }
      }

#pragma unroll
      for (int f = 0; f < feature_blocks; ++f) {
#pragma unroll
        for (int n = 0; n < key_blocks; ++n) {
          const simd<half, 16 * 16> value = values.load<16, 16, false, true>(f * 16, key + (n * 16));
#pragma unroll
          for (int m = 0; m < query_blocks; ++m)
            weighted[m][f] = dpas<8, 8, float>(weighted[m][f], value, weights[m][n]);
        }
      }
    }

#pragma unroll
    for (int m = 0; m < query_blocks; ++m) {
      const score_block share = 1.0F / across_rows(sums[m], std::plus<>());
#pragma unroll
      for (int f = 0; f < feature_blocks; ++f)
        results.store<16, 8>(f * 16, top + (m * 8), simd<half, 8 * 16>(weighted[m][f] * share));
    }
  });
}

} // namespace lanewise::bench::kernels

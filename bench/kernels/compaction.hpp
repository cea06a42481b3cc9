#pragma once

#include "prefix_sum.hpp"

namespace lanewise::bench::kernels {

/// Copies the positive elements, in order. `totals` is room for a word for each tile, and its last one
/// receives the number kept.
inline sycl::event compaction(sycl::queue& queue, float* out, const float* in, std::uint32_t* totals,
                              std::size_t count) {
  total_tiles(queue, totals, in, count, [](const simd<float, scan_lanes>& x) {
    simd<std::uint32_t, scan_lanes> kept = 0;
    kept.merge(1, x > 0.0F);
    return kept;
  });
  return queue.parallel_for(count / scan_tile, [=](sycl::id<1> tile) SYCL_ESIMD_KERNEL {
    constexpr int lanes = 32;
    const std::size_t first = tile * scan_tile;
    float* next = out + (first == 0 ? 0 : totals[tile - 1]);
    for (int i = 0; i < scan_tile; i += scan_lanes) {
      simd<float, scan_lanes> block = block_load<float, scan_lanes>(in + first + i);
#pragma unroll
      for (int j = 0; j < scan_lanes; j += lanes) {
        const simd<float, lanes> x = block.select<lanes, 1>(j);
        const esimd::simd_mask<lanes> kept = x > 0.0F;
        esimd::mask_compress_store(next, x, kept);
        next += esimd::cbit(esimd::pack_mask(kept));
      }
    }
  });
}

} // namespace lanewise::bench::kernels

#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

inline constexpr int scan_lanes = 128;
/// How many elements a work-item takes. Counts are multiples of `scan_lanes` tiles.
inline constexpr int scan_tile = 4096;

/// Writes the inclusive sums of `count` elements, starting from `carry`.
inline void scan_run(std::uint32_t* out, const std::uint32_t* in, std::size_t count, std::uint32_t carry) {
  constexpr int lanes = scan_lanes;
  for (std::size_t i = 0; i < count; i += lanes) {
    simd<std::uint32_t, 2 * lanes> window = 0;
    auto sums = window.select<lanes, 1>(lanes);
    sums = block_load<std::uint32_t, lanes>(in + i);
#pragma unroll
    for (int step = 1; step < lanes; step *= 2) sums += window.select<lanes, 1>(lanes - step);
    sums += carry;
    carry = sums[lanes - 1];
    block_store(out + i, sums.read());
  }
}

/// Leaves in `totals` the sum of `measure` over each tile and those before it.
template <typename T, typename Measure>
void total_tiles(sycl::queue& queue, std::uint32_t* totals, const T* in, std::size_t count, Measure measure) {
  queue.parallel_for(count / scan_tile, [=](sycl::id<1> tile) SYCL_ESIMD_KERNEL {
    simd<std::uint32_t, scan_lanes> sums = 0;
    for (int i = 0; i < scan_tile; i += scan_lanes)
      sums += measure(block_load<T, scan_lanes>(in + (tile * scan_tile) + i));
    totals[tile] = esimd::reduce<std::uint32_t>(sums, std::plus<>());
  });
  queue.single_task([=]() SYCL_ESIMD_KERNEL { scan_run(totals, totals, count / scan_tile, 0); });
}

/// Inclusive sums. `totals` is room for a word for each tile.
inline sycl::event prefix_sum(sycl::queue& queue, std::uint32_t* out, const std::uint32_t* in,
                              std::uint32_t* totals, std::size_t count) {
  total_tiles(queue, totals, in, count, [](const simd<std::uint32_t, scan_lanes>& x) { return x; });
  return queue.parallel_for(count / scan_tile, [=](sycl::id<1> tile) SYCL_ESIMD_KERNEL {
    const std::size_t first = tile * scan_tile;
    scan_run(out + first, in + first, scan_tile, first == 0 ? 0 : totals[tile - 1]);
  });
}

} // namespace lanewise::bench::kernels

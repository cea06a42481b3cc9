#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// Transposes a square matrix, a tile to each group. The size is a multiple of 64.
inline sycl::event transpose(sycl::queue& queue, float* out, const float* in, int size) {
  constexpr int tile = 64;
  constexpr int items = 8;
  constexpr int item_rows = tile / items;
  // An odd number of words puts a column's elements in different banks.
  constexpr std::uint32_t pitch = (tile + 1) * sizeof(float);
  const std::size_t tiles = size / tile;
  const sycl::nd_range<2> range({tiles, tiles * items}, {1, items});
  return queue.parallel_for(range, [=](sycl::nd_item<2> item) SYCL_ESIMD_KERNEL {
    esimd::slm_init<tile * pitch>();
    const std::size_t top = item.get_group(0) * tile;
    const std::size_t left = item.get_group(1) * tile;
    const std::uint32_t first = item.get_local_id(1) * item_rows;
#pragma unroll
    for (std::uint32_t i = 0; i < item_rows; ++i) {
      const auto row = block_load<float, tile>(in + ((top + first + i) * size) + left);
      esimd::slm_block_store((first + i) * pitch, row, esimd::overaligned<sizeof(float)>);
    }
    esimd::barrier();
    const simd<std::uint32_t, tile> column(0, pitch);
#pragma unroll
    for (std::uint32_t i = 0; i < item_rows; ++i) {
      const simd<std::uint32_t, tile> offsets = column + ((first + i) * std::uint32_t{sizeof(float)});
      block_store(out + ((left + first + i) * size) + top, esimd::slm_gather<float, tile>(offsets));
    }
  });
}

} // namespace lanewise::bench::kernels

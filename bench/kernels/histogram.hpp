#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// Counts each of the 256 values of a byte, first in each group's SLM. The count is a multiple of 65,536.
inline sycl::event histogram(sycl::queue& queue, std::uint32_t* bins, const std::uint8_t* in,
                             std::size_t count) {
  using esimd::atomic_op;
  using word = std::uint32_t;
  constexpr int lanes = 32;
  constexpr int items = 256 / lanes;
  constexpr int block = 128;
  constexpr int item_bytes = 65536 / items;
  queue.memset(bins, 0, 256 * sizeof(word));
  const sycl::nd_range<1> range(count / item_bytes, items);
  return queue.parallel_for(range, [=](sycl::nd_item<1> item) SYCL_ESIMD_KERNEL {
    esimd::slm_init<256 * sizeof(word)>();
    const word own_bins = item.get_local_id(0) * lanes * sizeof(word);
    esimd::slm_block_store(own_bins, simd<word, lanes>(0));
    esimd::barrier();
    const auto* const words = reinterpret_cast<const word*>(in + (item.get_global_id(0) * item_bytes));
    for (int first = 0; first < item_bytes / 4; first += block) {
      simd<word, block> loaded = block_load<word, block>(words + first);
#pragma unroll
      for (int i = 0; i < block; i += lanes) {
#pragma unroll
        for (int shift = 0; shift < 32; shift += 8) {
          const simd<word, lanes> offsets = ((loaded.select<lanes, 1>(i) >> shift) & 255U) << 2;
          esimd::slm_atomic_update<atomic_op::inc, word, lanes>(offsets);
        }
      }
    }
    esimd::barrier();
    esimd::atomic_update<atomic_op::add, word, lanes>(bins, simd<word, lanes>(own_bins, sizeof(word)),
                                                      esimd::slm_block_load<word, lanes>(own_bins));
  });
}

} // namespace lanewise::bench::kernels

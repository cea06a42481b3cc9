#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// a = b + scale * c. The count is a multiple of 128.
inline sycl::event triad(sycl::queue& queue, float* a, const float* b, const float* c, float scale,
                         std::size_t count) {
  constexpr int lanes = 128;
  return queue.parallel_for(count / lanes, [=](sycl::id<1> item) SYCL_ESIMD_KERNEL {
    const std::size_t first = item * lanes;
    block_store(a + first,
                block_load<float, lanes>(b + first) + (scale * block_load<float, lanes>(c + first)));
  });
}

} // namespace lanewise::bench::kernels

#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// The softmax of each row. A work-item holds its row in registers, so the width is fixed.
template <int Width> sycl::event softmax(sycl::queue& queue, float* out, const float* in, int rows) {
  constexpr int lanes = 128;
  constexpr int blocks = Width / lanes;
  return queue.parallel_for(sycl::nd_range<1>(rows, 1), [=](sycl::nd_item<1> item) SYCL_ESIMD_KERNEL {
    const std::size_t row = item.get_group(0) * Width;
    simd<float, lanes> x[blocks];
    simd<float, lanes> greatest = -INFINITY;
#pragma unroll
    for (int i = 0; i < blocks; ++i) {
      x[i] = block_load<float, lanes>(in + row + (i * lanes));
      greatest = esimd::max(greatest, x[i]);
    }
    const float shift = esimd::hmax<float>(greatest);
    simd<float, lanes> sums = 0;
#pragma unroll
    for (int i = 0; i < blocks; ++i) {
      x[i] = esimd::exp(x[i] - shift);
      sums += x[i];
    }
    const float scale = 1 / esimd::reduce<float>(sums, std::plus<>());
#pragma unroll
    for (int i = 0; i < blocks; ++i) block_store(out + row + (i * lanes), x[i] * scale);
  });
}

} // namespace lanewise::bench::kernels

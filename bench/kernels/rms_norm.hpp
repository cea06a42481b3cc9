#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// Divides each row by its root mean square and multiplies by the weights. The width is a multiple of 128.
inline sycl::event rms_norm(sycl::queue& queue, half* out, const half* in, const half* weights, int rows,
                            int width, float epsilon) {
  constexpr int lanes = 128;
  return queue.parallel_for(sycl::nd_range<1>(rows, 1), [=](sycl::nd_item<1> item) SYCL_ESIMD_KERNEL {
    const std::size_t row = item.get_group(0) * width;
    simd<float, lanes> squares = 0;
    for (int i = 0; i < width; i += lanes) {
      const simd<float, lanes> x = block_load<half, lanes>(in + row + i);
      squares += x * x;
    }
    const float scale = esimd::rsqrt((esimd::reduce<float>(squares, std::plus<>()) / width) + epsilon);
    for (int i = 0; i < width; i += lanes) {
      const simd<float, lanes> x = block_load<half, lanes>(in + row + i);
      const simd<float, lanes> weight = block_load<half, lanes>(weights + i);
      block_store<half, lanes>(out + row + i, x * scale * weight);
    }
  });
}

} // namespace lanewise::bench::kernels

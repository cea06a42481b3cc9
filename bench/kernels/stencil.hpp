#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// One five-point step of the heat equation on a square whose size is a multiple of 128. `in` points into a
/// larger grid, with `pitch` elements to a row, which supplies the border.
inline sycl::event stencil(sycl::queue& queue, float* out, const float* in, int size, int pitch, float rate) {
  constexpr int lanes = 128;
  constexpr int item_rows = 4;
  return queue.parallel_for(
      sycl::range<2>(size / item_rows, size / lanes), [=](sycl::item<2> item) SYCL_ESIMD_KERNEL {
        const std::size_t top = item[0] * item_rows;
        const std::size_t left = item[1] * lanes;
        const float* const corner = in + (top * pitch) + left;
        simd<float, lanes> above = block_load<float, lanes>(corner - pitch);
        simd<float, lanes> centre = block_load<float, lanes>(corner);
#pragma unroll
        for (int i = 0; i < item_rows; ++i) {
          const float* const row = corner + (i * pitch);
          const simd<float, lanes> below = block_load<float, lanes>(row + pitch);
          const simd<float, lanes> around =
              (above + below) + (block_load<float, lanes>(row - 1) + block_load<float, lanes>(row + 1));
          block_store(out + ((top + i) * size) + left, (centre * (1 - (4 * rate))) + (around * rate));
          above = centre;
          centre = below;
        }
      });
}

} // namespace lanewise::bench::kernels

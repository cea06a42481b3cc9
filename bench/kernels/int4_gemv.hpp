#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// A matrix of 4-bit weights times a vector. A weight is its nibble (the low one first) minus 8, times the
/// scale of its run of 128. The rows are a multiple of 4, and the columns of 512.
inline sycl::event int4_gemv(sycl::queue& queue, half* out, const std::uint8_t* weights, const half* scales,
                             const half* in, int rows, int columns) {
  constexpr int item_rows = 4;
  constexpr int run = 128;
  constexpr int pairs = run / 2;
  constexpr int runs = 4;
  return queue.parallel_for(rows / item_rows, [=](sycl::id<1> item) SYCL_ESIMD_KERNEL {
    const std::size_t first_row = item * item_rows;
    simd<float, pairs> sums[item_rows] = {0, 0, 0, 0};
    for (int column = 0; column < columns; column += runs * run) {
      simd<std::uint8_t, runs * pairs> packed[item_rows];
      simd<float, runs> scale[item_rows];
#pragma unroll
      for (int row = 0; row < item_rows; ++row) {
        const std::size_t first = ((first_row + row) * columns) + column;
        packed[row] = block_load<std::uint8_t, runs * pairs>(weights + (first / 2));
        scale[row] = block_load<half, runs>(scales + (first / run));
      }
#pragma unroll
      for (int i = 0; i < runs; ++i) {
        simd<half, run> x = block_load<half, run>(in + column + (i * run));
        const simd<float, pairs> even = x.select<pairs, 2>(0);
        const simd<float, pairs> odd = x.select<pairs, 2>(1);
#pragma unroll
        for (int row = 0; row < item_rows; ++row) {
          const simd<std::uint8_t, pairs> bytes = packed[row].select<pairs, 1>(i * pairs);
          const simd<float, pairs> low = (bytes & 15) - 8;
          const simd<float, pairs> high = (bytes >> 4) - 8;
          const float factor = scale[row][i];
          sums[row] += ((low * even) + (high * odd)) * factor;
        }
      }
    }
    simd<half, item_rows> result;
#pragma unroll
    for (int row = 0; row < item_rows; ++row) result[row] = esimd::reduce<float>(sums[row], std::plus<>());
    block_store(out + first_row, result, esimd::overaligned<sizeof result>);
  });
}

} // namespace lanewise::bench::kernels

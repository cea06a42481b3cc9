#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// C = A x B for square matrices whose size is a multiple of 128. B is packed in VNNI order, as weights are:
/// each word holds an element of an even row and the one below it.
inline sycl::event gemm(sycl::queue& queue, float* c, const half* a, const std::uint32_t* b, unsigned size) {
  // A work-item makes 32 x 64 of C, as 4 x 4 dpas results of 8 x 16.
  constexpr int blocks = 4;
  const surface<const half> a_surface{a, size, size};
  const surface<const std::uint32_t> b_surface{b, size, size / 2};
  const surface<float> c_surface{c, size, size};
  const sycl::nd_range<2> range({size / 32, size / 64}, {4, 2});
  return queue.parallel_for(range, [=](sycl::nd_item<2> item) SYCL_ESIMD_KERNEL {
    const int top = item.get_global_id(0) * 32;
    const int left = item.get_global_id(1) * 64;
    simd<float, 8 * 16> sums[blocks][blocks];
#pragma unroll
    for (int i = 0; i < blocks * blocks; ++i) sums[i / blocks][i % blocks] = 0;

    for (int k = 0; k < static_cast<int>(size); k += 16) {
      simd<half, 32 * 16> rows = a_surface.load<16, 32>(k, top);
#pragma unroll
      for (int n = 0; n < blocks; ++n) {
        simd<std::uint32_t, 8 * 16> words = b_surface.load<16, 8>(left + (n * 16), k / 2);
        const simd<half, 16 * 16> columns = words.bit_cast_view<half>();
#pragma unroll
        for (int m = 0; m < blocks; ++m) {
          sums[m][n] =
              esimd::xmx::dpas<8, 8, float>(sums[m][n], columns, rows.select<8 * 16, 1>(m * 8 * 16).read());
        }
      }
    }
#pragma unroll
    for (int m = 0; m < blocks; ++m) {
#pragma unroll
      for (int n = 0; n < blocks; ++n) c_surface.store<16, 8>(left + (n * 16), top + (m * 8), sums[m][n]);
    }
  });
}

} // namespace lanewise::bench::kernels

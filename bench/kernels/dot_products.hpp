#pragma once

#include "common.hpp"

namespace lanewise::bench::kernels {

/// The dot product of each row with each query. Each word holds four signed bytes, and `words` is a multiple
/// of 32.
inline sycl::event dot_products(sycl::queue& queue, int* out, const int* rows, const int* queries,
                                int row_count, int query_count, int words) {
  constexpr int lanes = 32;
  return queue.parallel_for(
      sycl::range<2>(query_count, row_count), [=](sycl::item<2> item) SYCL_ESIMD_KERNEL {
        const int* const query = queries + (item[0] * words);
        const int* const row = rows + (item[1] * words);
        simd<int, lanes> sums = 0;
        for (int i = 0; i < words; i += lanes) {
          sums = esimd::dp4a<int>(sums, block_load<int, lanes>(row + i), block_load<int, lanes>(query + i));
        }
        out[item.get_linear_id()] = esimd::reduce<int>(sums, std::plus<>());
      });
}

} // namespace lanewise::bench::kernels

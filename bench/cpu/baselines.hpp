// The kernels again, written by hand with AVX2 and OpenMP. Halves are passed as their bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise::bench::avx2 {

void triad(float* a, const float* b, const float* c, float scale, std::size_t count);
/// The same with stores that bypass the cache.
void streaming_triad(float* a, const float* b, const float* c, float scale, std::size_t count);

void rms_norm(std::uint16_t* out, const std::uint16_t* in, const std::uint16_t* weights, int rows, int width,
              float epsilon);

/// Both are exact for all bytes: one widens them to 16 bits, the other multiplies their top bits separately.
void widening_dot_products(int* out, const int* rows, const int* queries, int row_count, int query_count,
                           int words);
void splitting_dot_products(int* out, const int* rows, const int* queries, int row_count, int query_count,
                            int words);

} // namespace lanewise::bench::avx2

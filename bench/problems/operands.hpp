// What each problem's kernel and baselines work on. The pointers are to device memory, and bench/kernels says
// what they mean. Nothing here needs SYCL, so any compiler can build a baseline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

namespace lanewise::bench::operands {

using half_bits = std::uint16_t;

struct triad {
  float* a;
  const float* b;
  const float* c;
  float scale;
  std::size_t count;
};

struct rms_norm {
  half_bits* out;
  const half_bits* in;
  const half_bits* weights;
  int rows;
  int width;
  float epsilon;
};

struct softmax {
  static constexpr int width = 1024;
  float* out;
  const float* in;
  int rows;
};

struct int4_gemv {
  half_bits* out;
  const std::uint8_t* weights;
  const half_bits* scales;
  const half_bits* in;
  int rows;
  int columns;
};

struct transpose {
  float* out;
  const float* in;
  int size;
};

struct histogram {
  std::uint32_t* bins;
  const std::uint8_t* in;
  std::size_t count;
};

struct prefix_sum {
  std::uint32_t* out;
  const std::uint32_t* in;
  std::size_t count;
};

struct compaction {
  float* out;
  std::uint32_t* kept;
  const float* in;
  std::size_t count;
};

struct stencil {
  float* out;
  const float* in;
  int size;
  int pitch;
  float rate;
};

struct dot_products {
  int* out;
  const int* rows;
  const int* queries;
  int row_count;
  int query_count;
  int words;
};

/// Both A and B are row-major here; the kernel has its own packed copy of B.
struct gemm {
  float* c;
  const half_bits* a;
  const half_bits* b;
  int size;
};

struct attention {
  static constexpr int features = 64;
  half_bits* out;
  const half_bits* q;
  const half_bits* k;
  const half_bits* v;
  int heads;
  int length;
};

using any = std::variant<triad, rms_norm, softmax, int4_gemv, transpose, histogram, prefix_sum, compaction,
                         stencil, dot_products, gemm, attention>;

} // namespace lanewise::bench::operands

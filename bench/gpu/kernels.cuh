// Hand-written CUDA, for the problems that no library solves.
#pragma once

#include "../problems/operands.hpp"

#include <cuda_fp16.h>

namespace lanewise::bench::cuda::kernels {

/// The size of every block.
constexpr int threads = 256;
constexpr int warps = threads / 32;

__device__ inline std::size_t thread_index() { return (std::size_t{blockIdx.x} * threads) + threadIdx.x; }

template <typename Vector, typename T> __device__ Vector load(const T* from, std::size_t index = 0) {
  return __ldg(reinterpret_cast<const Vector*>(from) + index);
}

template <typename T> __device__ T warp_sum(T value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ inline __half2 as_halves(unsigned bits) { return *reinterpret_cast<const __half2*>(&bits); }

__global__ void empty() {}

/// A thread takes 4 elements.
__global__ void triad(operands::triad p) {
  const auto b = load<float4>(p.b, thread_index());
  const auto c = load<float4>(p.c, thread_index());
  reinterpret_cast<float4*>(p.a)[thread_index()] = {b.x + (p.scale * c.x), b.y + (p.scale * c.y),
                                                    b.z + (p.scale * c.z), b.w + (p.scale * c.w)};
}

/// A block holds a row in its registers.
template <int Width> __global__ void rms_norm(operands::rms_norm p) {
  constexpr int loads = Width / 8 / threads;
  const std::size_t row = std::size_t{blockIdx.x} * Width;
  float2 x[loads][4];
  float squares = 0;
  for (int i = 0; i < loads; ++i) {
    const auto bits = load<uint4>(p.in + row, (i * threads) + threadIdx.x);
    const unsigned pairs[] = {bits.x, bits.y, bits.z, bits.w};
    for (int j = 0; j < 4; ++j) {
      x[i][j] = __half22float2(as_halves(pairs[j]));
      squares += (x[i][j].x * x[i][j].x) + (x[i][j].y * x[i][j].y);
    }
  }
  __shared__ float sums[warps];
  squares = warp_sum(squares);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = squares;
  __syncthreads();
  squares = 0;
  for (const float sum : sums) squares += sum;
  const float scale = rsqrtf((squares / Width) + p.epsilon);
  for (int i = 0; i < loads; ++i) {
    const auto bits = load<uint4>(p.weights, (i * threads) + threadIdx.x);
    unsigned pairs[] = {bits.x, bits.y, bits.z, bits.w};
    for (int j = 0; j < 4; ++j) {
      const float2 weight = __half22float2(as_halves(pairs[j]));
      const __half2 result = __floats2half2_rn(x[i][j].x * scale * weight.x, x[i][j].y * scale * weight.y);
      pairs[j] = *reinterpret_cast<const unsigned*>(&result);
    }
    reinterpret_cast<uint4*>(p.out + row)[(i * threads) + threadIdx.x] = {pairs[0], pairs[1], pairs[2],
                                                                          pairs[3]};
  }
}

/// A warp holds a row in its registers.
__global__ void softmax(operands::softmax p) {
  constexpr int loads = operands::softmax::width / 128;
  const std::size_t first = (thread_index() / 32 * loads * 32) + (threadIdx.x % 32);
  float4 x[loads];
  float greatest = -INFINITY;
  for (int i = 0; i < loads; ++i) {
    x[i] = load<float4>(p.in, first + (i * 32));
    greatest = fmaxf(greatest, fmaxf(fmaxf(x[i].x, x[i].y), fmaxf(x[i].z, x[i].w)));
  }
  for (int distance = 16; distance > 0; distance /= 2)
    greatest = fmaxf(greatest, __shfl_xor_sync(~0U, greatest, distance));
  float sum = 0;
  for (float4& v : x) {
    v = {__expf(v.x - greatest), __expf(v.y - greatest), __expf(v.z - greatest), __expf(v.w - greatest)};
    sum += (v.x + v.y) + (v.z + v.w);
  }
  const float scale = 1 / warp_sum(sum);
  for (int i = 0; i < loads; ++i) {
    reinterpret_cast<float4*>(p.out)[first + (i * 32)] = {x[i].x * scale, x[i].y * scale, x[i].z * scale,
                                                          x[i].w * scale};
  }
}

constexpr int gemv_rows = 4;

/// A warp takes `gemv_rows` rows. Nibbles i and i + 4 of a word become halves together, by being set into the
/// mantissa of 1024.
__global__ void int4_gemv(operands::int4_gemv p) {
  const std::size_t first_row = thread_index() / 32 * gemv_rows;
  const __half2 offset = __float2half2_rn(1024 + 8);
  float sums[gemv_rows] = {};
  for (int column = threadIdx.x % 32 * 32; column < p.columns; column += 32 * 32) {
    __half2 x[4][4];
    for (int word = 0; word < 4; ++word) {
      const auto bits = load<uint4>(p.in + column, word);
      x[word][0] = as_halves(__byte_perm(bits.x, bits.z, 0x5410));
      x[word][1] = as_halves(__byte_perm(bits.x, bits.z, 0x7632));
      x[word][2] = as_halves(__byte_perm(bits.y, bits.w, 0x5410));
      x[word][3] = as_halves(__byte_perm(bits.y, bits.w, 0x7632));
    }
#pragma unroll
    for (int row = 0; row < gemv_rows; ++row) {
      const std::size_t first = ((first_row + row) * p.columns) + column;
      const auto bits = load<uint4>(p.weights + (first / 2));
      const unsigned words[] = {bits.x, bits.y, bits.z, bits.w};
      __half2 sum = __float2half2_rn(0);
      for (int word = 0; word < 4; ++word) {
        for (int i = 0; i < 4; ++i) {
          const __half2 raised = as_halves(((words[word] >> (4 * i)) & 0x000f000f) | 0x64006400);
          sum = __hfma2(__hsub2(raised, offset), x[word][i], sum);
        }
      }
      sums[row] += (__low2float(sum) + __high2float(sum)) * __half2float(load<__half>(p.scales, first / 128));
    }
  }
  for (int row = 0; row < gemv_rows; ++row) {
    const float sum = warp_sum(sums[row]);
    if (threadIdx.x % 32 == 0) p.out[first_row + row] = __half_as_ushort(__float2half(sum));
  }
}

constexpr int transpose_tile = 64;

__global__ void transpose(operands::transpose p) {
  constexpr int tile = transpose_tile;
  constexpr int rows = threads / tile;
  __shared__ float staged[tile][tile + 1];
  const std::size_t top = blockIdx.y * tile;
  const std::size_t left = blockIdx.x * tile;
  const int x = threadIdx.x % tile;
  const int y = threadIdx.x / tile;
#pragma unroll
  for (int i = 0; i < tile; i += rows)
    staged[y + i][x] = load<float>(p.in, ((top + y + i) * p.size) + left + x);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < tile; i += rows) p.out[((left + y + i) * p.size) + top + x] = staged[x][y + i];
}

constexpr int stencil_rows = 4;

/// A thread takes 4 columns of `stencil_rows` rows.
__global__ void stencil(operands::stencil p) {
  const unsigned index = thread_index();
  const std::size_t top = index / (p.size / 4) * stencil_rows;
  const std::size_t left = index % (p.size / 4) * 4;
  const float* row = p.in + (top * p.pitch) + left;
  const float keep = 1 - (4 * p.rate);
  auto above = load<float4>(row - p.pitch);
  auto centre = load<float4>(row);
#pragma unroll
  for (int i = 0; i < stencil_rows; ++i, row += p.pitch) {
    const auto below = load<float4>(row + p.pitch);
    *reinterpret_cast<float4*>(p.out + ((top + i) * p.size) + left) = {
        (keep * centre.x) + (p.rate * (above.x + below.x + load<float>(row - 1) + centre.y)),
        (keep * centre.y) + (p.rate * (above.y + below.y + centre.x + centre.z)),
        (keep * centre.z) + (p.rate * (above.z + below.z + centre.y + centre.w)),
        (keep * centre.w) + (p.rate * (above.w + below.w + centre.z + load<float>(row + 4)))};
    above = centre;
    centre = below;
  }
}

/// A warp takes one row and one query.
__global__ void dot_products(operands::dot_products p) {
  const unsigned pair = thread_index() / 32;
  const int* const row = p.rows + (pair % p.row_count * p.words);
  const int* const query = p.queries + (pair / p.row_count * p.words);
  int sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x % 32; i < p.words / 4; i += 32) {
    const auto a = load<int4>(row, i);
    const auto b = load<int4>(query, i);
    sum = __dp4a(a.x, b.x, __dp4a(a.y, b.y, __dp4a(a.z, b.z, __dp4a(a.w, b.w, sum))));
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) p.out[pair] = sum;
}

} // namespace lanewise::bench::cuda::kernels

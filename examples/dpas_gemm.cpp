// A matrix product with dpas, Intel's matrix instruction, fed by 2D block loads. On NVIDIA it uses tensor
// cores.
//
//   lanewise++ examples/dpas_gemm.cpp -o dpas_gemm && ./dpas_gemm
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

namespace esimd = sycl::ext::intel::esimd;
using esimd::simd;
using sycl::half;

constexpr int size = 256;
// One dpas adds the product of an 8 x 16 block of A and a 16 x 16 block of B to 8 x 16 sums.
constexpr int tile_rows = 8;
constexpr int tile_columns = 16;
constexpr int depth = 16;

class dpas_gemm;

/// C = A x B, for row-major matrices. Each work-item makes one tile of C.
sycl::event multiply(sycl::queue& queue, const half* a, const half* b, float* c) {
  // A 2D surface is given by its width in bytes, its height and its pitch, each less one.
  constexpr unsigned in_width = (size * sizeof(half)) - 1;
  constexpr unsigned out_width = (size * sizeof(float)) - 1;
  constexpr unsigned height = size - 1;

  const sycl::range<2> tiles(size / tile_rows, size / tile_columns);
  return queue.parallel_for<dpas_gemm>(tiles, [=](sycl::id<2> tile) SYCL_ESIMD_KERNEL {
    const int top = static_cast<int>(tile[0]) * tile_rows;
    const int left = static_cast<int>(tile[1]) * tile_columns;
    simd<float, tile_rows * tile_columns> sums = 0;
    for (int k = 0; k < size; k += depth) {
      const auto a_block = esimd::load_2d<half, depth, tile_rows>(a, in_width, height, in_width, k, top);
      // dpas takes B in VNNI order, with pairs of rows interleaved, which a transforming load produces.
      const auto b_block =
          esimd::load_2d<half, tile_columns, depth, 1, /*Transposed=*/false, /*Transformed=*/true>(
              b, in_width, height, in_width, left, k);
      sums = esimd::xmx::dpas<8, tile_rows, float>(sums, b_block, a_block);
    }
    esimd::store_2d<float, tile_columns, tile_rows>(c, out_width, height, out_width, left, top, sums);
  });
}

int main() {
  sycl::queue queue;
  // The base of a 2D surface must be a multiple of 64 bytes.
  auto* const a = sycl::aligned_alloc_shared<half>(64, size * size, queue);
  auto* const b = sycl::aligned_alloc_shared<half>(64, size * size, queue);
  auto* const c = sycl::aligned_alloc_shared<float>(64, size * size, queue);
  // Small whole numbers keep every sum exact, so the check needs no tolerance.
  for (int i = 0; i < size * size; ++i) {
    a[i] = static_cast<float>(i % 7) - 2;
    b[i] = static_cast<float>(i % 11) - 4;
  }

  multiply(queue, a, b, c).wait();

  int wrong = 0;
  for (int i = 0; i < size * size; ++i) {
    float expected = 0;
    for (int k = 0; k < size; ++k)
      expected += static_cast<float>(a[(i / size * size) + k]) * b[(k * size) + (i % size)];
    wrong += c[i] != expected;
  }
  std::printf("%d x %d product on %s: %d elements are wrong\n", size, size,
              queue.get_device().get_info<sycl::info::device::name>().c_str(), wrong);
  for (void* matrix : std::initializer_list<void*>{a, b, c}) sycl::free(matrix, queue);
  return wrong == 0 ? 0 : 1;
}

// A matrix of 4-bit weights times a vector: the inner loop of a quantised language model.
//
//   lanewise++ examples/int4_gemv.cpp -o int4_gemv && LANEWISE_TRACE=trace.json ./int4_gemv
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace esimd = sycl::ext::intel::esimd;
using esimd::simd;
using sycl::half;

constexpr int rows = 1024;
constexpr int columns = 4096;
/// This many weights share a scale. A weight is its nibble minus 8, and the low nibble comes first.
constexpr int run = 128;
constexpr int pairs = run / 2;

class int4_gemv;

void multiply(sycl::queue& queue, sycl::buffer<std::uint8_t> weight_buffer, sycl::buffer<half> scale_buffer,
              sycl::buffer<half> in_buffer, sycl::buffer<float> out_buffer) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor weights(weight_buffer, group, sycl::read_only);
    const sycl::accessor scales(scale_buffer, group, sycl::read_only);
    const sycl::accessor in(in_buffer, group, sycl::read_only);
    const sycl::accessor out(out_buffer, group, sycl::write_only, sycl::no_init);
    group.parallel_for<int4_gemv>(rows, [=](sycl::id<1> row) SYCL_ESIMD_KERNEL {
      simd<float, pairs> sums = 0;
      for (int column = 0; column < columns; column += run) {
        // Offsets into an accessor are in bytes.
        const int first = (static_cast<int>(row[0]) * columns) + column;
        const auto bytes = esimd::block_load<std::uint8_t, pairs>(weights, first / 2);
        simd<float, run> x = esimd::block_load<half, run>(in, column * sizeof(half));
        const simd<float, pairs> low = (bytes & 15) - 8;
        const simd<float, pairs> high = (bytes >> 4) - 8;
        const float scale = scales[first / run];
        sums += ((low * x.select<pairs, 2>(0)) + (high * x.select<pairs, 2>(1))) * scale;
      }
      out[row] = esimd::reduce<float>(sums, std::plus<>());
    });
  });
}

int main() {
  // Small multiples of a power of two keep every sum exact, so the check needs no tolerance.
  std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): each run has the same data
  std::vector<std::uint8_t> weights(rows * columns / 2);
  std::vector<half> scales(rows * columns / run);
  std::vector<half> in(columns);
  for (std::uint8_t& pair : weights) pair = random() % 256;
  for (half& scale : scales) scale = static_cast<float>(1 + (random() % 4)) / 16;
  for (half& x : in) x = static_cast<float>(random() % 9) - 4;

  sycl::queue queue;
  std::vector<float> out(rows);
  // The buffer of `out` waits for the kernel as it is destroyed.
  multiply(queue, weights, scales, in, out);

  int wrong = 0;
  for (int row = 0; row < rows; ++row) {
    float expected = 0;
    for (int i = row * columns; i < (row + 1) * columns; ++i) {
      const int weight = ((weights[i / 2] >> (i % 2 * 4)) & 15) - 8;
      expected += static_cast<float>(weight) * scales[i / run] * in[i % columns];
    }
    wrong += out[row] != expected;
  }
  std::printf("%d x %d weights on %s: %d rows are wrong\n", rows, columns,
              queue.get_device().get_info<sycl::info::device::name>().c_str(), wrong);
  return wrong == 0 ? 0 : 1;
}

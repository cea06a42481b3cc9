// A first ESIMD kernel: the dot product of two long vectors. It builds with icpx -fsycl too.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

namespace esimd = sycl::ext::intel::esimd;

constexpr int lanes = 64;
constexpr int steps = 4;
constexpr std::size_t items = 1 << 16;
constexpr std::size_t length = items * steps * lanes;

/// Each work-item sums the products of its own stretch, a whole vector at a time.
void multiply(sycl::queue& queue, const float* a, const float* b, float* sums) {
  queue.parallel_for(items, [=](sycl::id<1> item) SYCL_ESIMD_KERNEL {
    esimd::simd<float, lanes> sum = 0;
    for (int step = 0; step < steps; ++step) {
      const std::size_t first = ((item * steps) + step) * lanes;
      sum += esimd::block_load<float, lanes>(a + first) * esimd::block_load<float, lanes>(b + first);
    }
    sums[item] = esimd::reduce<float>(sum, std::plus<>());
  });
  queue.wait_and_throw();
}

int main() try {
  sycl::queue queue{sycl::property::queue::in_order()};
  std::printf("Device: %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());

  // Small whole numbers keep every sum exact, so the check needs no tolerance.
  std::vector<float> input(2 * length);
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<float>(i % 13) - 5;
  const double expected = std::inner_product(input.data(), input.data() + length, input.data() + length, 0.0);

  auto* const vectors = sycl::malloc_device<float>(input.size(), queue);
  auto* const device_sums = sycl::malloc_device<float>(items, queue);
  if (vectors == nullptr || device_sums == nullptr) throw std::bad_alloc();
  queue.copy(input.data(), vectors, input.size());

  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int run = 0; run < 10; ++run) {
    const auto start = std::chrono::steady_clock::now();
    multiply(queue, vectors, vectors + length, device_sums);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }

  std::vector<float> sums(items);
  queue.copy(device_sums, sums.data(), items).wait();
  sycl::free(vectors, queue);
  sycl::free(device_sums, queue);

  const double result = std::accumulate(sums.begin(), sums.end(), 0.0);
  std::printf("Dot product of %zu floats: %.0f, which is %s\n", length, result,
              result == expected ? "correct" : "WRONG");
  std::printf("Speed: %.2f ms, %.1f GB/s\n", 1e3 * best.count(),
              2 * length * sizeof(float) / best.count() / 1e9);
  return result == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// The speed of dpas in each format on one core, from the cache. Halves always take the path of fused
// multiply-adds, so they are the baseline for the formats that have instructions of their own.
#include "../table.hpp"

#include <sycl/ext/intel/esimd.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

namespace esimd = sycl::ext::intel::esimd;
constexpr int blocks = 4;
constexpr int steps = 4096;

/// Billions of operations a second, or 0 if the result is wrong.
template <typename T, typename Sum> double speed_of(sycl::queue& queue) {
  constexpr int depth = 32 / sizeof(T);
  constexpr int a_length = 8 * depth;
  constexpr int b_length = depth * 16;
  const std::vector<T> ones(2 * blocks * b_length, T(1));
  std::vector<Sum> results(blocks * blocks * 128);
  const auto kernel = [in = ones.data(), out = results.data()]() SYCL_ESIMD_KERNEL {
    esimd::simd<Sum, 128> sums[blocks * blocks];
#pragma unroll
    for (auto& sum : sums) sum = 0;
    for (int step = 0; step < steps; ++step) {
      const T* const operands = in + (step % 2 * blocks * b_length);
      esimd::simd<T, a_length> a[blocks];
#pragma unroll
      for (int m = 0; m < blocks; ++m) a[m].copy_from(operands + (m * a_length));
#pragma unroll
      for (int n = 0; n < blocks; ++n) {
        const esimd::simd<T, b_length> b(operands + (n * b_length));
#pragma unroll
        for (int m = 0; m < blocks; ++m)
          sums[(m * blocks) + n] = esimd::xmx::dpas<8, 8, Sum>(sums[(m * blocks) + n], b, a[m]);
      }
    }
#pragma unroll
    for (int i = 0; i < blocks * blocks; ++i) sums[i].copy_to(out + (i * 128));
  };
  std::vector<double> seconds(51);
  for (double& time : seconds) {
    const auto start = std::chrono::steady_clock::now();
    queue.single_task(kernel).wait_and_throw();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  if (!std::all_of(results.begin(), results.end(), [](Sum sum) { return sum == steps * depth; })) return 0;
  return 2.0 * steps * depth * static_cast<double>(results.size()) / lanewise::bench::median(seconds) / 1e9;
}

} // namespace

int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  const std::pair<const char*, double> speeds[] = {
      {"half", speed_of<sycl::half, float>(queue)},
      {"bfloat16", speed_of<sycl::ext::oneapi::bfloat16, float>(queue)},
      {"8-bit integers", speed_of<std::int8_t, int>(queue)}};
  std::puts("| Format | Speed | Ratio to half |\n|---|---|---|");
  bool right = true;
  for (const auto& [format, speed] : speeds) {
    std::printf("| %s | %.0f GOP/s | %.2f |\n", format, speed, speed / speeds[0].second);
    right = right && speed > 0;
  }
  return right ? 0 : 1;
}

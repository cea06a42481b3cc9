// ESIMD kernels on the CPU, beside hand-written AVX2.
#include "../harness.hpp"
#include "../kernels/dot_products.hpp"
#include "../kernels/rms_norm.hpp"
#include "../kernels/triad.hpp"
#include "baselines.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

namespace lanewise::bench {
namespace {

using sycl::half;

template <typename T> using array = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared, 64>>;

/// Floats between -1 and 1, or integers of any value.
template <typename T> array<T> random_array(sycl::queue& queue, std::size_t count) {
  static std::mt19937 engine(1); // NOLINT(bugprone-random-generator-seed): runs must be comparable
  array<T> values(count, typename array<T>::allocator_type(queue));
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>)
      value = static_cast<T>(engine());
    else
      value = std::uniform_real_distribution<float>(-1, 1)(engine);
  }
  return values;
}

template <typename T> task spoiler(array<T>& output) {
  return [&output] { std::fill(output.begin(), output.end(), T(12345)); };
}

void triad(sycl::queue& queue, report& results) {
  constexpr std::size_t count = std::size_t{1} << 25;
  constexpr float scale = 3;
  auto a = random_array<float>(queue, count);
  const auto b = random_array<float>(queue, count);
  const auto c = random_array<float>(queue, count);
  results.run({"triad",
               3.0 * count * sizeof(float),
               "GB/s",
               [&] { kernels::triad(queue, a.data(), b.data(), c.data(), scale, count).wait(); },
               {[&] { avx2::triad(a.data(), b.data(), c.data(), scale, count); },
                [&] { avx2::streaming_triad(a.data(), b.data(), c.data(), scale, count); }},
               spoiler(a),
               [&] {
                 for (std::size_t i = 0; i < count; ++i) {
                   if (!(std::abs(a[i] - (b[i] + (double{scale} * c[i]))) < 1e-6)) return false;
                 }
                 return true;
               }});
}

void rms_norm(sycl::queue& queue, report& results) {
  constexpr int rows = 4096;
  constexpr int width = 4096;
  constexpr float epsilon = 1e-6F;
  auto out = random_array<half>(queue, std::size_t{rows} * width);
  auto in = random_array<half>(queue, out.size());
  auto weights = random_array<half>(queue, width);
  const auto bits = [](array<half>& values) { return reinterpret_cast<std::uint16_t*>(values.data()); };
  results.run(
      {"rms_norm",
       2.0 * rows * width * sizeof(half),
       "GB/s",
       [&] { kernels::rms_norm(queue, out.data(), in.data(), weights.data(), rows, width, epsilon).wait(); },
       {[&] { avx2::rms_norm(bits(out), bits(in), bits(weights), rows, width, epsilon); }},
       spoiler(out),
       [&] {
         for (std::size_t row = 0; row < in.size(); row += width) {
           double squares = 0;
           for (int i = 0; i < width; ++i) squares += double{in[row + i]} * in[row + i];
           const double scale = 1 / std::sqrt((squares / width) + epsilon);
           for (int i = 0; i < width; ++i) {
             if (!(std::abs(out[row + i] - (in[row + i] * scale * weights[i])) < 1e-3)) return false;
           }
         }
         return true;
       }});
}

/// The rows take 256 KiB, so they stay in each core's second-level cache.
void dot_products(sycl::queue& queue, report& results) {
  constexpr int row_count = 64;
  constexpr int query_count = 256;
  constexpr int words = 1024;
  auto out = random_array<int>(queue, std::size_t{row_count} * query_count);
  const auto rows = random_array<int>(queue, std::size_t{row_count} * words);
  const auto queries = random_array<int>(queue, std::size_t{query_count} * words);
  const auto by = [&](auto baseline) {
    return
        [&, baseline] { baseline(out.data(), rows.data(), queries.data(), row_count, query_count, words); };
  };
  results.run(
      {"dp4a",
       8.0 * row_count * query_count * words,
       "GOP/s",
       [&] {
         kernels::dot_products(queue, out.data(), rows.data(), queries.data(), row_count, query_count, words)
             .wait();
       },
       {by(avx2::widening_dot_products), by(avx2::splitting_dot_products)},
       spoiler(out),
       [&] {
         for (std::size_t i = 0; i < out.size(); ++i) {
           const auto* const a = reinterpret_cast<const std::int8_t*>(&rows[i % row_count * words]);
           const auto* const b = reinterpret_cast<const std::int8_t*>(&queries[i / row_count * words]);
           if (out[i] != std::inner_product(a, a + (4 * words), b, 0)) return false;
         }
         return true;
       }});
}

} // namespace
} // namespace lanewise::bench

int main(int argc, char** argv) {
  namespace bench = lanewise::bench;
  sycl::queue queue(sycl::cpu_selector_v);
  const sycl::device device = queue.get_device();
  std::printf("%s, %u threads\n\n", device.get_info<sycl::info::device::name>().c_str(),
              device.get_info<sycl::info::device::max_compute_units>());
  bench::report results(argc, argv);
  if (results.wants("triad")) bench::triad(queue, results);
  if (results.wants("rms_norm")) bench::rms_norm(queue, results);
  if (results.wants("dp4a")) bench::dot_products(queue, results);
  return results.finish();
}

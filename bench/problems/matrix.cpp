// The problems that use dpas. At full size a scalar reference would take minutes, so it covers a sample.
#include "../kernels/attention.hpp"
#include "../kernels/gemm.hpp"
#include "arrays.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::bench::problems {
namespace {

using sycl::half;

std::vector<float> read_floats(const device_array<half>& array) {
  const std::vector<half> values = array.read();
  return {values.begin(), values.end()};
}

/// What the sample leaves out must at least have been written.
bool all_finite(const std::vector<float>& values) {
  return matches(values, 1e30, [](std::size_t) { return 0; });
}

std::vector<std::uint32_t> pack_vnni(const std::vector<half>& matrix, std::size_t side) {
  std::vector<std::uint32_t> words(matrix.size() / 2);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    const std::size_t row = i / side;
    const std::uint32_t bits = sycl::bit_cast<std::uint16_t>(matrix[i]);
    words[(row / 2 * side) + (i % side)] |= bits << (row % 2 * 16);
  }
  return words;
}

/// One row of the result.
std::vector<double> attend(const float* query, const float* keys, const float* values, int length) {
  constexpr int features = operands::attention::features;
  std::vector<double> result(features);
  double sum = 0;
  for (int key = 0; key < length; ++key) {
    const double weight =
        std::exp(std::inner_product(query, query + features, keys + (key * features), 0.0) / 8);
    sum += weight;
    for (int i = 0; i < features; ++i) result[i] += weight * values[(key * features) + i];
  }
  for (double& value : result) value /= sum;
  return result;
}

} // namespace

problem gemm(sycl::queue& queue, scale size) {
  const int side = pick(size, 256, 1024, 4096);
  const std::size_t sample_step = pick(size, 1, 61, 1021);
  const std::size_t count = std::size_t{1} * side * side;
  const device_array<float> c(queue, count);
  const auto a = random_array<half>(queue, count, 1);
  const auto b = random_array<half>(queue, count, 2);
  const device_array<std::uint32_t> packed(queue, pack_vnni(b.read(), side));
  return {operands::gemm{c.get(), a.bits(), b.bits(), side},
          2.0 * count * side,
          "GFLOP/s",
          [=, &queue] { return kernels::gemm(queue, c.get(), a.get(), packed.get(), side); },
          [=] { c.spoil(); },
          [=] {
            const std::vector<float> actual = c.read();
            const std::vector<float> x = read_floats(a);
            const std::vector<float> y = read_floats(b);
            for (std::size_t i = 0; i < count; i += sample_step) {
              double sum = 0;
              for (std::size_t k = 0; k < count / side; ++k)
                sum += double{x[(i / side * side) + k]} * y[(k * side) + (i % side)];
              if (!is_near(i, actual[i], sum, 2e-6 * side)) return false;
            }
            return all_finite(actual);
          }};
}

problem attention(sycl::queue& queue, scale size) {
  constexpr std::size_t features = operands::attention::features;
  const int heads = pick(size, 2, 8, 64);
  const int length = pick(size, 128, 1024, 2048);
  const std::size_t sample_step = pick(size, 1, 13, 127);
  const std::size_t count = features * heads * length;
  const device_array<half> out(queue, count);
  // Large enough for a few keys to stand out, so that the results are not all near zero.
  const auto q = random_array<half>(queue, count, 1, 3);
  const auto k = random_array<half>(queue, count, 2, 3);
  const auto v = random_array<half>(queue, count, 3);
  return {
      operands::attention{out.bits(), q.bits(), k.bits(), v.bits(), heads, length},
      4.0 * count * length,
      "GFLOP/s",
      [=, &queue] { return kernels::attention(queue, out.get(), q.get(), k.get(), v.get(), heads, length); },
      [=] { out.spoil(); },
      [=] {
        const std::vector<float> actual = read_floats(out);
        const std::vector<float> queries = read_floats(q);
        const std::vector<float> keys = read_floats(k);
        const std::vector<float> values = read_floats(v);
        for (std::size_t first = 0; first < count; first += sample_step * features) {
          const std::size_t head = first - (first % (features * length));
          const std::vector<double> row = attend(&queries[first], &keys[head], &values[head], length);
          for (std::size_t i = 0; i < features; ++i) {
            if (!is_near(first + i, actual[first + i], row[i], 2e-3)) return false;
          }
        }
        return all_finite(actual);
      }};
}

} // namespace lanewise::bench::problems

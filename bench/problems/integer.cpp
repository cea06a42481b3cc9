// The problems that count, sum or unpack integers.
#include "../kernels/compaction.hpp"
#include "../kernels/dot_products.hpp"
#include "../kernels/histogram.hpp"
#include "../kernels/int4_gemv.hpp"
#include "../kernels/prefix_sum.hpp"
#include "arrays.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::bench::problems {

using sycl::half;

problem int4_gemv(sycl::queue& queue, scale size) {
  const int rows = pick(size, 256, 16384, 65536);
  const int columns = pick(size, 2048, 8192, 8192);
  const std::size_t count = std::size_t{1} * rows * columns;
  const device_array<half> out(queue, rows);
  const auto weights = random_array<std::uint8_t>(queue, count / 2, 1);
  const auto scales = random_array<half>(queue, count / 128, 2, 1.0F / 256);
  const auto in = random_array<half>(queue, columns, 3);
  return {operands::int4_gemv{out.bits(), weights.get(), scales.bits(), in.bits(), rows, columns},
          1.0 * (weights.bytes() + scales.bytes()),
          "GB/s",
          [=, &queue] {
            return kernels::int4_gemv(queue, out.get(), weights.get(), scales.get(), in.get(), rows, columns);
          },
          [=] { out.spoil(); },
          [=] {
            return matches(
                out.read(), 6e-3,
                [&, packed = weights.read(), factor = scales.read(), x = in.read()](std::size_t row) {
                  double sum = 0;
                  for (int column = 0; column < columns; ++column) {
                    const std::size_t i = (row * columns) + column;
                    const int weight = ((packed[i / 2] >> (i % 2 * 4)) & 15) - 8;
                    sum += weight * double{factor[i / 128]} * x[column];
                  }
                  return sum;
                });
          }};
}

problem histogram(sycl::queue& queue, scale size) {
  const std::size_t count = std::size_t{1} << pick(size, 18, 26, 29);
  const device_array<std::uint32_t> bins(queue, 256);
  const auto in = random_array<std::uint8_t>(queue, count, 1);
  return {operands::histogram{bins.get(), in.get(), count},
          1.0 * in.bytes(),
          "GB/s",
          [=, &queue] { return kernels::histogram(queue, bins.get(), in.get(), count); },
          [=] { bins.spoil(); },
          [=] {
            std::uint32_t expected[256] = {};
            for (const std::uint8_t value : in.read()) ++expected[value];
            return matches(bins.read(), 0, [&](std::size_t bin) { return expected[bin]; });
          }};
}

problem prefix_sum(sycl::queue& queue, scale size) {
  const std::size_t count = std::size_t{1} << pick(size, 20, 25, 26);
  const device_array<std::uint32_t> out(queue, count);
  const device_array<std::uint32_t> totals(queue, count / kernels::scan_tile);
  const auto in = random_array<std::uint32_t>(queue, count, 1);
  return {operands::prefix_sum{out.get(), in.get(), count},
          2.0 * in.bytes(),
          "GB/s",
          [=, &queue] { return kernels::prefix_sum(queue, out.get(), in.get(), totals.get(), count); },
          [=] { out.spoil(); },
          [=] {
            std::uint32_t sum = 0;
            return matches(out.read(), 0, [&, x = in.read()](std::size_t i) { return sum += x[i]; });
          }};
}

problem compaction(sycl::queue& queue, scale size) {
  const std::size_t count = std::size_t{1} << pick(size, 19, 25, 26);
  const std::size_t tiles = count / kernels::scan_tile;
  const device_array<float> out(queue, count);
  const device_array<std::uint32_t> totals(queue, tiles);
  const auto in = random_array<float>(queue, count, 1);
  return {operands::compaction{out.get(), totals.get() + tiles - 1, in.get(), count},
          1.5 * in.bytes(),
          "GB/s",
          [=, &queue] { return kernels::compaction(queue, out.get(), in.get(), totals.get(), count); },
          [=] {
            out.spoil();
            totals.spoil();
          },
          [=] {
            std::vector<float> kept = in.read();
            kept.erase(std::remove_if(kept.begin(), kept.end(), [](float x) { return x <= 0; }), kept.end());
            std::vector<float> actual = out.read();
            actual.resize(kept.size());
            return is_near(tiles - 1, totals.read().back(), kept.size()) &&
                   matches(actual, 0, [&](std::size_t i) { return kept[i]; });
          }};
}

/// On a CPU the rows take 256 KiB, so they stay in each core's second-level cache.
problem dot_products(sycl::queue& queue, scale size) {
  const int row_count = pick(size, 16, 64, 256);
  const int query_count = pick(size, 16, 256, 1024);
  constexpr int words = 1024;
  const device_array<int> out(queue, std::size_t{1} * row_count * query_count);
  const auto rows = random_array<int>(queue, std::size_t{words} * row_count, 1);
  const auto queries = random_array<int>(queue, std::size_t{words} * query_count, 2);
  return {operands::dot_products{out.get(), rows.get(), queries.get(), row_count, query_count, words},
          8.0 * row_count * query_count * words,
          "GOP/s",
          [=, &queue] {
            return kernels::dot_products(queue, out.get(), rows.get(), queries.get(), row_count, query_count,
                                         words);
          },
          [=] { out.spoil(); },
          [=] {
            return matches(out.read(), 0, [&, x = rows.read(), y = queries.read()](std::size_t i) {
              const auto* const a = reinterpret_cast<const std::int8_t*>(&x[i % row_count * words]);
              const auto* const b = reinterpret_cast<const std::int8_t*>(&y[i / row_count * words]);
              return std::inner_product(a, a + (4 * words), b, 0);
            });
          }};
}

} // namespace lanewise::bench::problems

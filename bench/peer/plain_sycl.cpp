// Plain SYCL, for comparing Lanewise with another implementation on the CPU. Prints "name: microseconds" for
// each measure, and fails if a result is wrong.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

namespace {

constexpr std::size_t count = std::size_t{1} << 24;

float input(std::size_t i) { return static_cast<float>(i * 7 % 16) / 8; }

/// Prints the median time of one of the `steps` that make up a run.
void measure(const char* name, int steps, const std::function<void()>& run,
             const std::function<bool()>& is_right) {
  using clock = std::chrono::steady_clock;
  run();
  std::vector<double> times(9);
  for (double& time : times) {
    const auto start = clock::now();
    run();
    time = std::chrono::duration<double, std::micro>(clock::now() - start).count() / steps;
  }
  if (!is_right()) {
    std::fprintf(stderr, "%s: wrong result\n", name);
    std::exit(1);
  }
  std::sort(times.begin(), times.end());
  std::printf("%s: %.3f\n", name, times[times.size() / 2]);
}

/// Whether a sample of `values` is near what is expected.
bool matches(const float* values, std::size_t length, const std::function<double(std::size_t)>& expected) {
  for (std::size_t i = 0; i < length; i += 1021) {
    if (!(std::abs(values[i] - expected(i)) < 1e-4 * (1 + std::abs(expected(i))))) return false;
  }
  return true;
}

void overheads(sycl::queue& queue) {
  constexpr int steps = 1000;
  const auto launch = [&] {
    for (int i = 0; i < steps; ++i) queue.single_task([] {}).wait();
  };
  measure("Launch and wait for an empty kernel", steps, launch, [] { return true; });

  sycl::buffer<int> counter(1);
  const auto chain = [&] {
    sycl::host_accessor{counter}[0] = 0;
    for (int i = 0; i < steps; ++i) {
      queue.submit([&](sycl::handler& handler) {
        handler.single_task([value = sycl::accessor(counter, handler)] { ++value[0]; });
      });
    }
    queue.wait();
  };
  measure("One link in a chain of buffer kernels", steps, chain,
          [&] { return sycl::host_accessor{counter}[0] == steps; });
}

void range_kernels(sycl::queue& queue, float* out, const float* x, const float* y) {
  measure(
      "Triad", 1,
      [&] { queue.parallel_for(count, [=](sycl::id<1> i) { out[i] = x[i] + (3 * y[i]); }).wait(); },
      [&] { return matches(out, count, [](std::size_t i) { return 4 * input(i); }); });
  measure(
      "exp times sin", 1,
      [&] {
        queue.parallel_for(count, [=](sycl::id<1> i) { out[i] = sycl::exp(x[i]) * sycl::sin(y[i]); }).wait();
      },
      [&] {
        return matches(out, count, [](std::size_t i) { return std::exp(input(i)) * std::sin(input(i)); });
      });
}

/// `x` has twice `count` elements.
void reductions(sycl::queue& queue, const float* x) {
  const sycl::property_list afresh{sycl::property::reduction::initialize_to_identity()};
  const auto is_near = [](double value, double expected) { return std::abs(value / expected - 1) < 1e-3; };
  auto* const sum = sycl::malloc_shared<float>(1, queue);
  const auto add = [=](sycl::id<1> i, auto& total) { total += x[i]; };
  measure(
      "Sum of 2^25 floats", 1,
      [&] {
        queue.parallel_for(sycl::range(2 * count), sycl::reduction(sum, sycl::plus<>(), afresh), add).wait();
      },
      [&] { return is_near(*sum, 2 * count * 15.0 / 16); });
  sycl::free(sum, queue);

  auto* const a = sycl::malloc_shared<double>((2 * count) + 1, queue);
  double* const b = a + count;
  double* const dot = b + count;
  std::copy_n(x, 2 * count, a);
  const auto multiply = [=](sycl::id<1> i, auto& total) { total += a[i] * b[i]; };
  measure(
      "Dot product of 2^24 doubles", 1,
      [&] {
        queue.parallel_for(sycl::range(count), sycl::reduction(dot, sycl::plus<>(), afresh), multiply).wait();
      },
      [&] { return is_near(*dot, count * 1240.0 / 1024); });
  sycl::free(a, queue);
}

void tiled_product(sycl::queue& queue, float* c, const float* a, const float* b) {
  constexpr std::size_t side = 256;
  constexpr std::size_t tile = 16;
  const auto submit = [&](sycl::handler& handler) {
    const sycl::local_accessor<float, 2> left({tile, tile}, handler);
    const sycl::local_accessor<float, 2> right({tile, tile}, handler);
    handler.parallel_for(sycl::nd_range<2>({side, side}, {tile, tile}), [=](sycl::nd_item<2> item) {
      const sycl::id<2> global = item.get_global_id();
      const sycl::id<2> local = item.get_local_id();
      float sum = 0;
      for (std::size_t first = 0; first < side; first += tile) {
        left[local] = a[(global[0] * side) + first + local[1]];
        right[local] = b[((first + local[0]) * side) + global[1]];
        sycl::group_barrier(item.get_group());
        for (std::size_t k = 0; k < tile; ++k) sum += left[local[0]][k] * right[k][local[1]];
        sycl::group_barrier(item.get_group());
      }
      c[item.get_global_linear_id()] = sum;
    });
  };
  const auto expected = [](std::size_t i) {
    double sum = 0;
    for (std::size_t k = 0; k < side; ++k)
      sum += input((i / side * side) + k) * input((k * side) + (i % side));
    return sum;
  };
  measure(
      "Tiled matrix product", 1, [&] { queue.submit(submit).wait(); },
      [&] { return matches(c, side * side, expected); });
}

void group_scan(sycl::queue& queue, float* out, const float* x) {
  constexpr std::size_t length = count / 64;
  constexpr std::size_t width = 256;
  const auto submit = [&](sycl::handler& handler) {
    const sycl::local_accessor<float> sums(width, handler);
    handler.parallel_for(sycl::nd_range<1>(length, width), [=](sycl::nd_item<1> item) {
      const std::size_t own = item.get_local_id(0);
      float sum = x[item.get_global_id(0)];
      for (std::size_t step = 1; step < width; step *= 2) {
        sums[own] = sum;
        sycl::group_barrier(item.get_group());
        if (own >= step) sum += sums[own - step];
        sycl::group_barrier(item.get_group());
      }
      out[item.get_global_id(0)] = sum;
    });
  };
  const auto expected = [](std::size_t i) {
    double sum = 0;
    for (std::size_t j = i - (i % width); j <= i; ++j) sum += input(j);
    return sum;
  };
  measure(
      "Group scan", 1, [&] { queue.submit(submit).wait(); }, [&] { return matches(out, length, expected); });
}

} // namespace

int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  auto* const out = sycl::malloc_shared<float>(3 * count, queue);
  float* const x = out + count;
  float* const y = x + count;
  for (std::size_t i = 0; i < count; ++i) x[i] = y[i] = input(i);
  overheads(queue);
  range_kernels(queue, out, x, y);
  reductions(queue, x);
  tiled_product(queue, out, x, y);
  group_scan(queue, out, x);
  sycl::free(out, queue);
}

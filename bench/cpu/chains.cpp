// Chains of range kernels over arrays that outgrow the cache, beside the same with a wait after each kernel.
#include "../table.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

using word = unsigned;

/// Three arrays, each four times the size of the last cache, and the kernels that run over them.
struct runner {
  runner(sycl::queue& queue, bool waits) : queue(queue), waits(waits) { std::iota(a, a + (3 * length), 0); }
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner() { sycl::free(a, queue); }

  template <typename Item> void each(std::size_t items, Item item) {
    queue.parallel_for(items, [item](sycl::id<1> i) { item(i[0]); });
    if (waits) queue.wait_and_throw();
  }

  sycl::queue& queue;
  const bool waits;
  const std::size_t length = std::max<std::size_t>(
      queue.get_device().get_info<sycl::info::device::global_mem_cache_size>(), 1 << 20);
  word* const a = sycl::malloc_shared<word>(3 * length, queue);
  word* const b = a + length;
  word* const c = b + length;
};

void in_place(runner& run) {
  for (word step = 1; step <= 3; ++step)
    run.each(run.length, [=, a = run.a](std::size_t i) { a[i] = (a[i] * 3) + step; });
}

void through_temporary(runner& run) {
  run.each(run.length, [a = run.a, b = run.b](std::size_t i) { b[i] = a[i] * 3; });
  run.each(run.length, [b = run.b, c = run.c](std::size_t i) { c[i] = b[i] + 1; });
}

void stream_kernels(runner& run) {
  word* const a = run.a;
  word* const b = run.b;
  word* const c = run.c;
  run.each(run.length, [=](std::size_t i) { c[i] = a[i]; });
  run.each(run.length, [=](std::size_t i) { b[i] = 3 * c[i]; });
  run.each(run.length, [=](std::size_t i) { c[i] = a[i] + b[i]; });
  run.each(run.length, [=](std::size_t i) { a[i] = b[i] + (3 * c[i]); });
}

void stencil_steps(runner& run) {
  constexpr std::size_t width = 4096;
  for (int step = 0; step < 8; ++step) {
    word* const to = (step % 2 == 0 ? run.b : run.a) + width;
    const word* const from = (step % 2 == 0 ? run.a : run.b) + width;
    run.each(run.length - (2 * width), [=](std::ptrdiff_t i) {
      to[i] = from[i] + from[i - 1] + from[i + 1] + (from - width)[i] + (from + width)[i];
    });
  }
}

void compute_bound(runner& run) {
  for (int step = 0; step < 2; ++step) {
    run.each(run.length, [a = run.a](std::size_t i) {
      for (int j = 0; j < 16; ++j) a[i] = (a[i] * a[i]) + j;
    });
  }
}

bool compare(sycl::queue& queue, const char* name, void (*chain)(runner&)) {
  runner contenders[] = {{queue, false}, {queue, true}};
  std::vector<double> milliseconds[2];
  for (int turn = 0; turn < 15; ++turn) {
    for (int i = 0; i < 2; ++i) {
      const auto start = std::chrono::steady_clock::now();
      chain(contenders[i]);
      queue.wait_and_throw();
      milliseconds[i].push_back(
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
  }
  if (!std::equal(contenders[0].a, contenders[0].a + (3 * contenders[0].length), contenders[1].a)) {
    std::fprintf(stderr, "%s: the results differ\n", name);
    return false;
  }
  const double chained = lanewise::bench::median(milliseconds[0]);
  const double waited = lanewise::bench::median(milliseconds[1]);
  std::printf("| %s | %.1f ms | %.1f ms | %.2f |\n", name, chained, waited, waited / chained);
  return true;
}

} // namespace

int main() {
  sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order{});
  std::printf("| Chain | In one go | With waits | Ratio |\n|---|--:|--:|--:|\n");
  const bool are_right = compare(queue, "Three updates in place", in_place) &&
                         compare(queue, "Two kernels with an array between", through_temporary) &&
                         compare(queue, "Copy, scale, add and triad", stream_kernels) &&
                         compare(queue, "Eight steps of a stencil", stencil_steps) &&
                         compare(queue, "Two kernels bound by arithmetic", compute_bound);
  return are_right ? 0 : 1;
}

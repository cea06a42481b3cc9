// What it costs to spread a short launch over all the cores and wait for it, beside an OpenMP loop.
#include "../table.hpp"

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

namespace {

using clock_type = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// A chain of multiplications, which keeps a core busy without the memory.
unsigned churn(unsigned value, int steps) {
  for (int step = 0; step < steps; ++step) {
    value = (value * value) + 1;
    asm volatile("" : "+r"(value));
  }
  return value;
}

/// Adds the microseconds of each run in one turn, and then lets the contender's threads go to sleep.
template <typename Run> void take_turn(std::vector<double>& times, const Run& run) {
  run();
  for (auto start = clock_type::now(), end = start + 20ms; start < end; start = clock_type::now()) {
    run();
    times.push_back(std::chrono::duration<double, std::micro>(clock_type::now() - start).count());
  }
  std::this_thread::sleep_for(10ms);
}

bool compare(sycl::queue& queue, unsigned items, int steps) {
  // Only one result in so many is kept, or the threads would spend their time trading cache lines.
  constexpr unsigned spacing = 1024;
  std::vector<unsigned> ours(items, 1);
  std::vector<unsigned> theirs(items, 1);
  const auto item_of = [steps](std::vector<unsigned>& results) {
    return [steps, out = results.data()](std::size_t i) {
      const unsigned result = churn(i, steps);
      if (i % spacing == 0) out[i] = result;
    };
  };
  std::vector<double> lanewise;
  std::vector<double> openmp;
  for (int turn = 0; turn < 15; ++turn) {
    take_turn(lanewise, [&] {
      queue.parallel_for(items, [item = item_of(ours)](sycl::id<1> i) { item(i); }).wait_and_throw();
    });
    take_turn(openmp, [&, item = item_of(theirs)] {
#pragma omp parallel for schedule(static) firstprivate(item, items)
      for (std::size_t i = 0; i < items; ++i) item(i);
    });
  }
  for (unsigned i = 0; i < items; i += spacing)
    if (ours[i] != churn(i, steps) || theirs[i] != ours[i]) return false;
  const double taken = lanewise::bench::median(lanewise);
  const double baseline = lanewise::bench::median(openmp);
  std::printf("| %u x %d | %.1f µs | %.1f µs | %.2f |\n", items, steps, taken, baseline, baseline / taken);
  return true;
}

} // namespace

int main() {
  sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order{});
  omp_set_num_threads(static_cast<int>(queue.get_device().get_info<sycl::info::device::max_compute_units>()));
  kmp_set_blocktime(5);
  std::puts("| Work-items x multiplications | Lanewise | OpenMP | Ratio |\n|---|---|---|---|");
  for (const auto& [items, steps] : {std::pair{16, 0}, {16384, 0}, {16384, 20}, {16384, 80}, {16384, 320}}) {
    if (compare(queue, items, steps)) continue;
    std::fprintf(stderr, "%d x %d gave a wrong result\n", items, steps);
    return 1;
  }
}

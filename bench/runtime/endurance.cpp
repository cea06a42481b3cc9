// Whether the runtime's memory and speed stay level as commands pile up, and whether it rests when idle.
// Prints Markdown tables, and fails if a result is wrong.
#include <sycl/sycl.hpp>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using clock_type = std::chrono::steady_clock;

double resident_mebibytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages * sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/// One way for commands to depend on each other. Each adds one to `count`.
class workload {
public:
  enum shape : std::uint8_t { in_order, events, one_buffer, readers, sub_buffers, host_tasks, shapes };
  static constexpr const char* names[] = {"In-order queue",
                                          "Chain of events",
                                          "Writers of a buffer",
                                          "Readers of a buffer",
                                          "A buffer's readers and a sub-buffer's writers",
                                          "Host tasks in order"};

  explicit workload(int kind)
      : kind_(kind),
        queue_(kind == in_order || kind == host_tasks ? sycl::property_list(sycl::property::queue::in_order())
                                                      : sycl::property_list()) {
    *count_ = 0;
    queue_.fill(sycl::accessor(whole_), 0).wait();
  }
  workload(const workload&) = delete;
  workload& operator=(const workload&) = delete;
  ~workload() {
    queue_.wait();
    if (finished() != submitted_) {
      std::fprintf(stderr, "%s: %d of %d commands ran\n", names[kind_], finished(), submitted_);
      std::exit(1);
    }
    sycl::free(count_, queue_);
  }

  /// Nothing that is submitted later starts until the promise is kept.
  std::promise<void> close_gate() {
    std::promise<void> open;
    gate_ = queue_.submit([&](sycl::handler& group) {
      group.host_task([opened = open.get_future().share()] { opened.wait(); });
    });
    return open;
  }

  void submit() {
    last_ = queue_.submit([&](sycl::handler& group) {
      group.depends_on(gate_);
      if (kind_ == events) group.depends_on(last_);
      if (kind_ == one_buffer) whole_.get_access(group);
      if (kind_ == readers || (kind_ == sub_buffers && submitted_ % 2 == 0))
        whole_.get_access(group, sycl::read_only);
      if (kind_ == sub_buffers && submitted_ % 2 != 0) half_.get_access(group);
      const auto add = [count = count_] { ++counter(*count); };
      kind_ == host_tasks ? group.host_task(add) : group.single_task(add);
    });
    ++submitted_;
  }

  /// Waits without calling the runtime, which must free finished commands by itself.
  void let_the_device_catch_up() const {
    while (finished() != submitted_) std::this_thread::yield();
  }
  void wait() { queue_.wait(); }

private:
  using counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  int finished() const { return counter(*count_).load(); }

  int kind_;
  sycl::queue queue_;
  int* count_ = sycl::malloc_host<int>(1, queue_);
  sycl::buffer<int> whole_{1024};
  sycl::buffer<int> half_{whole_, sycl::id(0), sycl::range(512)};
  sycl::event gate_;
  sycl::event last_;
  int submitted_ = 0;
};

void measure_memory(int kind) {
  workload work(kind);
  std::printf("| %s |", workload::names[kind]);
  for (int done = 1; done <= 1'000'000; ++done) {
    work.submit();
    if (done % 1000 == 0) work.let_the_device_catch_up();
    if (done == 10'000 || done == 100'000 || done == 1'000'000) std::printf(" %.1f |", resident_mebibytes());
  }
  std::printf("\n");
}

/// From the first submission until the last command has run: the median of five runs.
double microseconds_each(int kind, int pending) {
  std::vector<double> times(5);
  for (double& time : times) {
    workload work(kind);
    std::promise<void> open = work.close_gate();
    const auto start = clock_type::now();
    for (int i = 0; i < pending; ++i) work.submit();
    open.set_value();
    work.wait();
    time = std::chrono::duration<double, std::micro>(clock_type::now() - start).count() / pending;
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void measure_rest(const char* name, const std::function<void(sycl::queue&)>& rest) {
  sycl::queue queue{sycl::property::queue::in_order()};
  queue.parallel_for(1 << 16, [](sycl::id<1>) {}).wait();
  const std::clock_t start = std::clock();
  rest(queue);
  std::printf("| %s | %.2f |\n", name, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

void memory_table() {
  std::printf("\n| Resident MiB after | 10,000 | 100,000 | 1,000,000 |\n|---|--:|--:|--:|\n");
  for (int kind = 0; kind < workload::shapes; ++kind) measure_memory(kind);
}

void time_table() {
  std::printf("\n| µs for each of | 10,000 pending | 100,000 pending | Ratio |\n|---|--:|--:|--:|\n");
  for (int kind = 0; kind < workload::shapes; ++kind) {
    const double few = microseconds_each(kind, 10'000);
    const double many = microseconds_each(kind, 100'000);
    std::printf("| %s | %.2f | %.2f | %.2f |\n", workload::names[kind], few, many, many / few);
  }
}

void rest_table() {
  std::printf("\n| One second spent | ms of processor time |\n|---|--:|\n");
  measure_rest("Idle after a kernel", [](sycl::queue&) { std::this_thread::sleep_for(1s); });
  measure_rest("Waiting for a kernel behind a sleeping host task", [](sycl::queue& queue) {
    queue.submit([](sycl::handler& group) { group.host_task([] { std::this_thread::sleep_for(1s); }); });
    queue.single_task([] {}).wait();
  });
}

} // namespace

int main(int argc, char** argv) {
  const std::string only = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && only != "memory" && only != "time" && only != "rest")) {
    std::fprintf(stderr, "usage: %s [memory|time|rest]\n", argv[0]);
    return 2;
  }
  std::printf("%s\n", sycl::device().get_info<sycl::info::device::name>().c_str());
  if (only.empty() || only == "memory") memory_table();
  if (only.empty() || only == "time") time_table();
  if (only.empty() || only == "rest") rest_table();
}

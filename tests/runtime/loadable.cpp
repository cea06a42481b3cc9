// A library that is loaded and unloaded. It is built twice, with kernels of one name that do different
// things.
#include <sycl/sycl.hpp>

#include <chrono>
#include <thread>

namespace {

/// Waits for a host task that submits a kernel, while the loader holds its lock.
const int set_while_loading = [] {
  sycl::queue queue;
  int* const value = sycl::malloc_shared<int>(1, queue);
  queue
      .submit([&](sycl::handler& group) {
        group.host_task([&] { queue.single_task([value] { *value = STEP; }).wait(); });
      })
      .wait();
  const int result = *value;
  sycl::free(value, queue);
  return result;
}();

} // namespace

/// Returns while its commands are still queued.
extern "C" void append_digits(sycl::queue& in_order, int* number) {
  in_order.submit([](sycl::handler& group) {
    group.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  });
  in_order.single_task<class loaded_kernel>([number] { *number = (*number * 10) + STEP; });
  in_order.submit([&](sycl::handler& group) {
    group.host_task([number] { *number = (*number * 10) + set_while_loading; });
  });
}

/// The event outlives the queue, whose handler is this library's code.
extern "C" void use_own_queue(sycl::event& last) {
  last = sycl::queue([](const sycl::exception_list&) { std::abort(); }).single_task([] {});
}

// Runs small pieces of ESIMD on the device that LANEWISE_DEVICE names, and brings their results back.
#pragma once

#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace lanewise::testing {

/// Numbers of any element type, in a form that GoogleTest prints.
using numbers = std::vector<double>;

inline sycl::queue& test_queue() {
  static sycl::queue queue{[](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
  }};
  return queue;
}

/// Shared memory that holds 0, 1, 2 and so on.
template <typename T> class counting_memory {
public:
  explicit counting_memory(int count)
      : data_(sycl::aligned_alloc_shared<T>(64, count, test_queue())), count_(count) {
    for (int i = 0; i < count; ++i) data_[i] = static_cast<T>(i);
  }
  counting_memory(const counting_memory&) = delete;
  counting_memory& operator=(const counting_memory&) = delete;
  ~counting_memory() { sycl::free(data_, test_queue()); }

  T* data() const { return data_; }
  numbers read() const { return {data_, data_ + count_}; }

private:
  T* data_;
  int count_;
};

/// The elements of the vector that `kernel` returns in a single task.
template <typename Kernel> numbers evaluate(const Kernel& kernel) {
  using result = decltype(kernel());
  const counting_memory<typename result::element_type> out(result::length);
  test_queue().single_task([kernel, to = out.data()] { kernel().copy_to(to); }).wait_and_throw();
  return out.read();
}

/// What a buffer of 0, 1, 2 and so on holds after a single task of `kernel(accessor)`.
template <typename T, typename Kernel> numbers after_kernel(int count, const Kernel& kernel) {
  std::vector<T> data(count);
  std::iota(data.begin(), data.end(), 0);
  {
    sycl::buffer<T> buffer(data.data(), count);
    test_queue().submit([&](sycl::handler& handler) {
      handler.single_task([kernel, accessor = sycl::accessor(buffer, handler)] { kernel(accessor); });
    });
  }
  return {data.begin(), data.end()};
}

/// Runs `groups` groups of `group_size` work-items, and waits.
template <typename Kernel> void run_groups(std::size_t groups, std::size_t group_size, const Kernel& kernel) {
  test_queue().parallel_for(sycl::nd_range<1>(groups * group_size, group_size), kernel).wait_and_throw();
}

} // namespace lanewise::testing

/// The elements of an expression's value, computed on the device.
#define ON_DEVICE(...) lanewise::testing::evaluate([=] { return (__VA_ARGS__).read(); })

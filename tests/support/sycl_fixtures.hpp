// What the tests of queues, buffers and kernels share.
#pragma once

#include <sycl/sycl.hpp>

#include <gtest/gtest.h>

#include <future>
#include <numeric>
#include <string>
#include <vector>

namespace lanewise::testing {

/// The code of the sycl::exception that `action` throws, or success.
template <typename Action> std::error_code code_thrown_by(const Action& action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return error.code();
  }
  return sycl::errc::success;
}
#define EXPECT_SYCL_ERROR(code, ...)                                                                         \
  EXPECT_EQ(::lanewise::testing::code_thrown_by([&] { __VA_ARGS__; }), ::sycl::errc::code)

template <typename Action> std::string message_thrown_by(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline ::testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << '"' << text << "\" does not mention \"" << part << '"';
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Zeroed shared memory.
template <typename T = int> class shared_array {
public:
  shared_array(std::size_t count, const sycl::queue& queue) : values_(count, T(), queue) {}

  T* data() { return values_.data(); }
  std::vector<T> read() const { return {values_.begin(), values_.end()}; }

private:
  std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>> values_;
};

/// A host task that does not finish until it is opened.
class gate {
public:
  explicit gate(sycl::queue& queue) {
    event = queue.submit(
        [&](sycl::handler& group) { group.host_task([opened = open_.get_future()] { opened.wait(); }); });
  }
  void open() { open_.set_value(); }

  sycl::event event;

private:
  std::promise<void> open_;
};

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

} // namespace lanewise::testing

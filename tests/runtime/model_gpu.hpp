// A GPU as backend.hpp describes one, made of host memory and a thread for each stream. Its memory is apart
// from the host's, so it shows whether the scheduler moves buffers and orders streams correctly.
#pragma once

#include "runtime/core/device_list.hpp"

#include <sycl/sycl.hpp>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>
#include <utility>

namespace lanewise::testing {

inline void copy_rows(const runtime::copy_region& region) {
  for (std::size_t row = 0; row < region.rows; ++row)
    std::memcpy(static_cast<char*>(region.to) + (row * region.to_pitch),
                static_cast<const char*>(region.from) + (row * region.from_pitch), region.row_bytes);
}

/// An exception that a kernel throws stands for a fault. Streams last as long as the process.
class model_stream final : public runtime::gpu_stream {
public:
  model_stream() {
    std::thread([this] { work(); }).detach();
  }

  static inline std::atomic<int> markers_made{0};

  void launch(const runtime::kernel_launch& launch) override {
    add([launch] {
      const auto& groups = launch.shape.groups;
      detail::cpu_cursor cursor{{&launch.shape, {}, {}}, groups[0] * groups[1] * groups[2], false};
      launch.kernel->run_groups(launch.closure, cursor);
    });
  }
  void copy(const runtime::copy_region& region) override {
    add([region] { copy_rows(region); });
  }
  void fill(void* to, const void* pattern, std::size_t bytes, std::size_t count) override {
    add([=, value = std::string(static_cast<const char*>(pattern), bytes)] {
      copy_rows({to, value.data(), bytes, count, bytes, 0});
    });
  }

  std::unique_ptr<runtime::stream_marker> mark(bool /*timed*/) override {
    ++markers_made;
    return std::make_unique<marker>(*this, added_);
  }
  bool idle() override { return reach(added_, false); }
  void wait() override { reach(added_, true); }

private:
  struct marker final : runtime::stream_marker {
    marker(model_stream& stream, std::size_t place) : stream(stream), place(place) {}
    bool reached() override { return stream.reach(place, false); }
    void wait() override { stream.reach(place, true); }
    std::uint64_t nanoseconds() override { return place; }

    model_stream& stream;
    std::size_t place;
  };

  void add(std::function<void()> operation) {
    const std::lock_guard lock(mutex_);
    if (operations_.size() > 1000) throw std::logic_error("the stream is full, and a real one would block");
    operations_.push_back(std::move(operation));
    ++added_;
    changed_.notify_all();
  }

  bool reach(std::size_t place, bool block) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !block || done_ >= place; });
    if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
    return done_ >= place;
  }

  void work() {
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [&] { return !operations_.empty(); });
      const std::function<void()> next = std::move(operations_.front());
      operations_.pop_front();
      lock.unlock();
      try {
        next();
        lock.lock();
      } catch (const std::exception&) {
        lock.lock();
        fault_ = std::current_exception();
      }
      ++done_;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> operations_;
  std::atomic<std::size_t> added_{0};
  std::size_t done_ = 0;
  std::exception_ptr fault_;
};

class model_gpu final : public runtime::gpu_device {
public:
  static sycl::device device(int index) {
    static auto* const gpus = new model_gpu[2];
    return gpus[index].platform_.devices.front();
  }

  static inline std::atomic<int> blocking_copies{0};

  const runtime::hardware_description& description() const override { return device_.description; }
  void* allocate(sycl::usm::alloc /*kind*/, std::size_t bytes, std::size_t alignment) override {
    return std::memset(std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment), 0xAB,
                       bytes);
  }
  void release(sycl::usm::alloc /*kind*/, void* memory) noexcept override { std::free(memory); }
  void prepare(const runtime::kernel_launch& /*launch*/) override {}
  std::unique_ptr<runtime::gpu_stream> create_stream() override { return std::make_unique<model_stream>(); }
  void copy_now(const runtime::copy_region& region) override {
    ++blocking_copies;
    copy_rows(region);
  }

private:
  runtime::device_impl device_{&platform_, this, this, nullptr, {}};
  runtime::platform_impl platform_{
      "model", sycl::backend::ext_oneapi_cuda, {detail::factory::make<sycl::device>(&device_)}};
};

} // namespace lanewise::testing

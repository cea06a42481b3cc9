// The arrays that problems are made of.
#pragma once

#include "problem.hpp"

#include <cmath>
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

namespace lanewise::bench {

/// Device memory, shared between copies of this object.
template <typename T> class device_array {
public:
  device_array(sycl::queue& queue, std::size_t count)
      : queue_(&queue), count_(count), memory_(sycl::aligned_alloc_device<T>(256, count, queue),
                                               [&queue](T* memory) { sycl::free(memory, queue); }) {
    if (!memory_) throw std::bad_alloc();
  }
  device_array(sycl::queue& queue, const std::vector<T>& values) : device_array(queue, values.size()) {
    queue.memcpy(get(), values.data(), bytes()).wait();
  }

  T* get() const { return memory_.get(); }
  operands::half_bits* bits() const { return reinterpret_cast<operands::half_bits*>(get()); }
  std::size_t bytes() const { return count_ * sizeof(T); }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    queue_->memcpy(values.data(), get(), bytes()).wait();
    return values;
  }

  /// In every floating-point format, these bytes are a NaN.
  void spoil() const { queue_->memset(get(), 0xff, bytes()).wait(); }

private:
  sycl::queue* queue_;
  std::size_t count_;
  std::shared_ptr<T> memory_;
};

/// Floats between `-limit` and `limit`, or integers of any value. Each seed gives the same ones on every run.
template <typename T>
device_array<T> random_array(sycl::queue& queue, std::size_t count, std::uint64_t seed, float limit = 1) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    // SplitMix64, which unlike the standard's engines fills gigabytes in a moment.
    std::uint64_t bits = ((seed << 40) + i + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    const auto word = static_cast<std::int32_t>(bits >> 32);
    if constexpr (std::is_integral_v<T>)
      values[i] = static_cast<T>(word);
    else
      values[i] = static_cast<float>(word) * 0x1p-31F * limit;
  }
  return {queue, values};
}

inline bool is_near(std::size_t index, double actual, double expected, double tolerance = 0) {
  if (std::abs(actual - expected) <= tolerance) return true;
  std::fprintf(stderr, "element %zu is %.9g, and should be %.9g\n", index, actual, expected);
  return false;
}

/// Whether each element is within `tolerance` of `expected(index)`, which is called in order.
template <typename T, typename Expected>
bool matches(const std::vector<T>& values, double tolerance, Expected expected) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_near(i, values[i], expected(i), tolerance)) return false;
  }
  return true;
}

} // namespace lanewise::bench

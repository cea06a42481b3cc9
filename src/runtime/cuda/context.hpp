#pragma once

#include "runtime/cuda/driver.hpp"

#include <mutex>

namespace lanewise::runtime::cuda {

/// A GPU's primary context, which other CUDA libraries in the process share. It is made on first use, as that
/// takes time and some of the GPU's memory.
class context {
public:
  explicit context(int device) : device_(device) {}

  /// Makes it the calling thread's. Every group of driver calls starts with this.
  status try_enter() noexcept {
    std::call_once(once_, [&] { created_ = driver().cuDevicePrimaryCtxRetain(&handle_, device_); });
    return created_ == status::success ? driver().cuCtxSetCurrent(handle_) : created_;
  }

  void enter() { check(try_enter(), "use the GPU"); }

private:
  int device_;
  std::once_flag once_;
  status created_ = status::success;
  context_handle handle_ = nullptr;
};

} // namespace lanewise::runtime::cuda

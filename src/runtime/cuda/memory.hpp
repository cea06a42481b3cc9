#pragma once

#include "runtime/core/backend.hpp"
#include "runtime/cuda/context.hpp"

#include <unordered_map>

namespace lanewise::runtime::cuda {

/// USM. Device allocations are device memory, and the others are pinned host memory that the GPU maps, unless
/// shared ones were asked to be managed.
class allocator {
public:
  allocator(context& gpu, bool shared_is_managed) : gpu_(gpu), shared_is_managed_(shared_is_managed) {}

  void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment);
  void release(void* memory) noexcept;

private:
  enum class source { device, pinned, managed };

  struct block {
    void* base;
    std::size_t bytes;
    source from;
  };

  void* obtain(source from, std::size_t bytes);

  context& gpu_;
  const bool shared_is_managed_;
  std::mutex mutex_;
  std::unordered_map<void*, block> blocks_;
  std::size_t managed_bytes_ = 0;
};

/// These add to `stream`, whose context the caller has entered.
void enqueue_copy(const copy_region& region, stream_handle stream);
void enqueue_fill(void* to, const void* pattern, std::size_t pattern_bytes, std::size_t count,
                  stream_handle stream);

/// Copies on a stream of the calling thread's own, and waits for that alone.
void copy_and_wait(const copy_region& region);

} // namespace lanewise::runtime::cuda

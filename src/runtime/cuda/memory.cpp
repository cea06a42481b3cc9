#include "runtime/cuda/memory.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <unistd.h>

namespace lanewise::runtime::cuda {
namespace {

/// What the driver promises of every allocation.
constexpr std::size_t driver_alignment = 256;

std::size_t physical_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// Whether the bytes are their first `period` repeated.
bool repeats(const unsigned char* bytes, std::size_t count, std::size_t period) {
  return count % period == 0 && std::equal(bytes + period, bytes + count, bytes);
}

} // namespace

void* allocator::obtain(source from, std::size_t bytes) {
  void* memory = nullptr;
  status result = status::out_of_memory;
  if (from == source::device) {
    result = driver().cuMemAlloc(&memory, bytes);
  } else if (from == source::pinned) {
    // Pinning more than there is would wake the kernel's out-of-memory killer instead of failing.
    if (bytes < physical_memory_bytes())
      result = driver().cuMemHostAlloc(&memory, bytes, host_portable_and_mapped);
  } else {
    // Oversubscribing managed memory can hang the GPU. It is populated lazily, so what is already allocated
    // may not yet show as used.
    std::size_t free = 0;
    std::size_t total = 0;
    const std::lock_guard lock(mutex_);
    if (driver().cuMemGetInfo(&free, &total) == status::success && bytes <= free &&
        managed_bytes_ <= free - bytes)
      result = driver().cuMemAllocManaged(&memory, bytes, managed_attach_global);
    if (result == status::success) managed_bytes_ += bytes;
  }
  return result == status::success ? memory : nullptr;
}

void* allocator::allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) {
  const std::size_t slack = alignment > driver_alignment ? alignment : 0;
  if (bytes > std::numeric_limits<std::size_t>::max() - slack || gpu_.try_enter() != status::success)
    return nullptr;
  source from = kind == sycl::usm::alloc::device ? source::device : source::pinned;
  if (kind == sycl::usm::alloc::shared && shared_is_managed_) from = source::managed;
  void* base = obtain(from, bytes + slack);
  if (base == nullptr) return nullptr;

  void* memory = static_cast<char*>(base) + (-reinterpret_cast<std::uintptr_t>(base) & (alignment - 1));
  const std::lock_guard lock(mutex_);
  blocks_[memory] = {base, bytes + slack, from};
  return memory;
}

void allocator::release(void* memory) noexcept {
  std::unique_lock lock(mutex_);
  const auto entry = blocks_.extract(memory);
  if (entry.empty()) return;
  const block& freed = entry.mapped();
  if (freed.from == source::managed) managed_bytes_ -= freed.bytes;
  lock.unlock();
  if (gpu_.try_enter() != status::success) return;
  (freed.from == source::pinned ? driver().cuMemFreeHost : driver().cuMemFree)(freed.base);
}

void enqueue_copy(const copy_region& region, stream_handle stream) {
  if (region.rows > 1) {
    copy_2d copy;
    copy.from.address = region.from;
    copy.from.pitch = region.from_pitch;
    copy.to.address = region.to;
    copy.to.pitch = region.to_pitch;
    copy.row_bytes = region.row_bytes;
    copy.rows = region.rows;
    // The driver refuses some pitches, which leaves copying row by row.
    if (const status result = driver().cuMemcpy2DAsync(&copy, stream); result != status::invalid_value)
      return check(result, "copy memory");
  }
  for (std::size_t row = 0; row != region.rows; ++row)
    check(driver().cuMemcpyAsync(static_cast<char*>(region.to) + row * region.to_pitch,
                                 static_cast<const char*>(region.from) + row * region.from_pitch,
                                 region.row_bytes, stream),
          "copy memory");
}

void enqueue_fill(void* to, const void* pattern, std::size_t pattern_bytes, std::size_t count,
                  stream_handle stream) {
  const auto* bytes = static_cast<const unsigned char*>(pattern);
  const std::size_t total = pattern_bytes * count;
  if (total == 0) return;
  if (repeats(bytes, pattern_bytes, 1))
    return check(driver().cuMemsetD8Async(to, bytes[0], total, stream), "fill memory");
  unsigned word = 0;
  if (repeats(bytes, pattern_bytes, sizeof word) && reinterpret_cast<std::uintptr_t>(to) % sizeof word == 0) {
    std::memcpy(&word, pattern, sizeof word);
    return check(driver().cuMemsetD32Async(to, word, total / sizeof word, stream), "fill memory");
  }
  // The driver reads pageable memory before it returns, but pinned memory only when the copy's turn comes.
  const std::vector<unsigned char> pageable(bytes, bytes + pattern_bytes);
  enqueue_copy({to, pageable.data(), pattern_bytes}, stream);
  for (std::size_t done = pattern_bytes; done < total; done *= 2)
    enqueue_copy({static_cast<char*>(to) + done, to, std::min(done, total - done)}, stream);
}

void copy_and_wait(const copy_region& region) {
  // CU_STREAM_PER_THREAD
  auto* const stream = reinterpret_cast<stream_handle>(2);
  enqueue_copy(region, stream);
  check(driver().cuStreamSynchronize(stream), "copy memory");
}

} // namespace lanewise::runtime::cuda

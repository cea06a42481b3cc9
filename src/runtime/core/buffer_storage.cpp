#include "runtime/core/buffer_storage.hpp"

#include "runtime/core/error.hpp"
#include "runtime/core/operation.hpp"
#include "runtime/core/process.hpp"
#include "runtime/core/usm.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <unordered_set>
#include <utility>

namespace lanewise::runtime {
namespace {

using use = access_history::use;

/// Guarded by the graph.
std::unordered_set<buffer_storage*>& buffers_on_gpus() {
  static auto& buffers = *new std::unordered_set<buffer_storage*>;
  return buffers;
}

} // namespace

buffer_storage::buffer_storage(detail::buffer_source source) : source_(std::move(source)) {
  if (checker* const watcher = active_checker()) {
    if (void* const memory = watcher->allocate(source_.bytes, 1, nullptr))
      checked_bytes_.reset(memory, [watcher](void* unused) { watcher->release(unused); });
  }
}

buffer_storage::~buffer_storage() {
  if (std::none_of(copies_.begin(), copies_.end(), [](const copy& next) { return next.memory != nullptr; }))
    return;
  const graph_lock lock = lock_graph();
  buffers_on_gpus().erase(this);
}

// Memory.

buffer_storage::copy* buffer_storage::find(const gpu_device* memory) {
  const auto found =
      std::find_if(copies_.begin(), copies_.end(), [&](const copy& next) { return next.memory == memory; });
  return found == copies_.end() ? nullptr : &*found;
}

buffer_storage::copy& buffer_storage::add(copy added) {
  const graph_lock lock = lock_graph();
  if (added.memory != nullptr) buffers_on_gpus().insert(this);
  return copies_.emplace_back(std::move(added));
}

buffer_storage::copy& buffer_storage::add_host_copy() {
  const bool has_contents = source_.contents != nullptr;
  if (!checked_bytes_ && has_contents && source_.writable && (in_place_ || !source_.borrowed))
    return add({nullptr, std::const_pointer_cast<void>(source_.contents), true, nullptr});

  std::shared_ptr<void> bytes = checked_bytes_;
  try {
    if (!bytes && source_.bytes <= PTRDIFF_MAX) bytes = source_.allocate();
  } catch (const std::bad_alloc&) {
    bytes = nullptr;
  }
  if (!bytes && source_.bytes != 0)
    throw sycl::exception(sycl::errc::memory_allocation,
                          "the host has no room for a buffer of " + std::to_string(source_.bytes) + " bytes");
  if (has_contents && bytes) std::memcpy(bytes.get(), source_.contents.get(), source_.bytes);
  return add({nullptr, std::move(bytes), has_contents, nullptr});
}

/// A thread that a fork left behind may have held the mutex. It cannot have been changing `copies_`.
std::unique_lock<std::mutex> buffer_storage::lock_allocation() {
  if (has_forked()) {
    const graph_lock lock = lock_graph();
    if (std::exchange(mutex_generation_, process_generation()) != process_generation())
      new (&allocation_mutex_) std::mutex;
  }
  return std::unique_lock(allocation_mutex_);
}

char* buffer_storage::address(gpu_device* memory) {
  const std::unique_lock lock = lock_allocation();
  const copy* found = find(memory);
  if (found == nullptr && memory == nullptr) found = &add_host_copy();
  if (found == nullptr) {
    require_gpu_access();
    if (source_.contents && find(nullptr) == nullptr) add_host_copy();
    found = &add({memory, allocate_buffer_memory(*memory, source_.bytes), false, nullptr});
  }
  return static_cast<char*>(found->bytes.get());
}

// Order.

std::vector<use> buffer_storage::all_uses() const {
  std::vector<use> uses = history_.writers();
  const std::vector<use> readers = history_.readers();
  uses.insert(uses.end(), readers.begin(), readers.end());
  return uses;
}

void buffer_storage::check_usable() {
  if (usable_generation_ == process_generation()) return;
  for (const use& earlier : all_uses())
    if (earlier.user->is_lost()) throw lost_work_error();
  usable_generation_ = process_generation();
}

void buffer_storage::make_current(submission& batch, const buffer_access& access) {
  copy& target = *find(access.memory);
  if (target.current || source_.bytes == 0 || (access.discards && access.end - access.begin == source_.bytes))
    return;
  const auto origin =
      std::find_if(copies_.begin(), copies_.end(), [](const copy& next) { return next.current; });
  if (origin == copies_.end()) return;

  require_gpu_access();
  const copy_region whole{target.bytes.get(), origin->bytes.get(), source_.bytes};
  const command_ptr transfer =
      make_blocking_copy({memory_work{{whole}, {}}, {shared_from_this()}},
                         target.memory != nullptr ? *target.memory : *origin->memory);
  batch.add(transfer);
  // Commands may still be reading other sub-buffers of the stale copy. Waiting for a host accessor could
  // hang, and the bytes that it covers do not change.
  for (const use& reader : history_.readers())
    if (reader.memory == access.memory && reader.holder == std::thread::id())
      batch.order(reader.user, transfer);
  // It counts as a reader, so it need not wait for a host accessor that only reads.
  record(batch, transfer, {origin->memory, 0, source_.bytes, false, false, {}});
  target.current = true;
  target.filled_by = transfer;
}

void buffer_storage::record(submission& batch, const command_ptr& user, const buffer_access& access) {
  batch.order(find(access.memory)->filled_by, user);
  history_.record(batch, user, access);
  if (!access.writes) return;
  for (copy& next : copies_) next.current = next.memory == access.memory;
  written_ = true;
}

// The host's side.

std::shared_ptr<void> buffer_storage::hold(buffer_access access) {
  address(nullptr);
  access.holder = std::this_thread::get_id();
  const auto held = std::make_shared<host_hold>();
  submission batch;
  check_usable();
  make_current(batch, access);
  const command_ptr transfer = find(nullptr)->filled_by;
  batch.add(held);
  record(batch, held, access);
  batch.commit();
  held->wait_until_granted();

  // Programs count on a host accessor bringing their own memory up to date, which a checked buffer is not in.
  const bool mirrors = checked_bytes_ && source_.contents && source_.writable && in_place_;
  const auto mirror = [mirrors, access, to = source_.contents.get(), from = checked_bytes_] {
    if (mirrors)
      std::memcpy(static_cast<char*>(const_cast<void*>(to)) + access.begin,
                  static_cast<const char*>(from.get()) + access.begin, access.end - access.begin);
  };
  mirror();
  std::shared_ptr<void> release(nullptr, [held, mirror, access](void* /*nothing*/) {
    if (access.writes) mirror();
    held->complete();
  });
  if (transfer && transfer->failed())
    throw sycl::exception(sycl::errc::runtime, "the buffer's contents could not be fetched from the GPU");
  return release;
}

void buffer_storage::wait_for_users() {
  graph_lock lock = lock_graph();
  const std::vector<use> users = all_uses();
  lock.unlock();
  // The newest first, as the others have usually finished by the time it has.
  for (auto next = users.rbegin(); next != users.rend(); ++next) next->user->wait();
}

void buffer_storage::fetch_all_from_gpus() {
  std::vector<std::shared_ptr<buffer_storage>> idle;
  graph_lock lock = lock_graph();
  for (buffer_storage* buffer : buffers_on_gpus()) {
    const std::vector<use> writers = buffer->history_.writers();
    if (std::all_of(writers.begin(), writers.end(), [](const use& next) { return next.user->is_complete(); }))
      idle.push_back(buffer->weak_from_this().lock());
  }
  lock.unlock();
  for (const auto& buffer : idle) {
    try {
      if (buffer) buffer->hold({nullptr, 0, buffer->source_.bytes, false, false, {}});
    } catch (...) {
      print_error("a buffer was lost at exit", std::current_exception());
    }
  }
}

} // namespace lanewise::runtime

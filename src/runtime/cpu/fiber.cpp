#include "runtime/cpu/fiber.hpp"

#include "runtime/core/sanitizers.hpp"

#include <boost/context/detail/fcontext.hpp>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <stdexcept>

namespace lanewise::runtime::cpu {
namespace {

namespace context = boost::context::detail;

/// Wide, because code built without stack probes steps over a single page with one large frame.
constexpr std::size_t guard_bytes = 1 << 20;

/// A guard splits a mapping in two, and Linux allows a process about 65,000. Stacks past this many go
/// unguarded.
constexpr int max_guarded_stacks = 20000;
std::atomic<int> guarded_stacks{0};

/// Stacks that all began at the same offset in a page would compete for the same few cache sets.
std::size_t next_stagger() {
  static std::atomic<std::size_t> count{0};
  return count++ % 61 * 320;
}

} // namespace

struct fiber::handover {
  fiber* from;
  fiber* to;
};

fiber::fiber(std::size_t stack_bytes, void (*entry)(void*), void* argument)
    : stack_bytes_(stack_bytes), entry_(entry), argument_(argument) {
  void* mapping = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED)
    throw std::runtime_error(
        "there is no address space for a work-item's stack: lower LANEWISE_STACK_SIZE, or raise `ulimit -v`");
  mapping_ = static_cast<char*>(mapping);
  stack_ = mapping_ + guard_bytes;
  madvise(mapping_, guard_bytes + stack_bytes, MADV_NOHUGEPAGE);
  guarded_ = guarded_stacks < max_guarded_stacks && mprotect(mapping_, guard_bytes, PROT_NONE) == 0;
  if (guarded_) ++guarded_stacks;

  const std::size_t usable = stack_bytes - next_stagger();
  context_ = context::make_fcontext(mapping_ + guard_bytes + usable, usable, &begin<context::transfer_t>);
  if (under_tsan()) tsan_state_ = __tsan_create_fiber(0);
}

fiber::~fiber() {
  if (mapping_ == nullptr) return;
  // The frames that were abandoned here left their red zones behind.
  if (under_asan()) __asan_unpoison_memory_region(stack_, stack_bytes_);
  if (under_tsan()) __tsan_destroy_fiber(tsan_state_);
  if (guarded_) --guarded_stacks;
  munmap(mapping_, guard_bytes + stack_bytes_);
}

template <typename Transfer> void fiber::begin(Transfer transfer) {
  const fiber& self = arrive(transfer);
  self.entry_(self.argument_);
}

template <typename Transfer> fiber& fiber::arrive(Transfer transfer) noexcept {
  const auto [from, to] = *static_cast<const handover*>(transfer.data);
  from->context_ = transfer.fctx;
  if (under_asan()) __sanitizer_finish_switch_fiber(to->asan_state_, &from->stack_, &from->stack_bytes_);
  return *to;
}

void fiber::switch_to(fiber& next) noexcept {
  handover change{this, &next};
  if (under_asan()) __sanitizer_start_switch_fiber(&asan_state_, next.stack_, next.stack_bytes_);
  if (under_tsan()) {
    tsan_state_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(next.tsan_state_, 0);
  }
  arrive(context::jump_fcontext(next.context_, &change));
}

bool fiber::guards(const void* address) const noexcept {
  return guarded_ &&
         reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(mapping_) < guard_bytes;
}

} // namespace lanewise::runtime::cpu

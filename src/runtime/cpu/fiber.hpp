#pragma once

#include <lanewise/detail/config.hpp>

#include <cstddef>

namespace lanewise::runtime::cpu {

/// A stack and a place in it. Switches are announced to ASan and TSan when the program has them.
class LANEWISE_API fiber {
public:
  /// Stands for whichever thread switches away from it.
  fiber() = default;
  /// `entry` must never return. Pages are committed as they are touched. Throws if there is no address space.
  fiber(std::size_t stack_bytes, void (*entry)(void*), void* argument);
  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;
  ~fiber();

  /// Suspends this fiber, which is the running one.
  void switch_to(fiber& next) noexcept;

  /// Whether `address` lies in the guard below the stack.
  bool guards(const void* address) const noexcept;

private:
  struct handover;
  template <typename Transfer> static void begin(Transfer transfer);
  template <typename Transfer> static fiber& arrive(Transfer transfer) noexcept;

  void* context_ = nullptr;
  char* mapping_ = nullptr;
  bool guarded_ = false;
  const void* stack_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
  void* asan_state_ = nullptr;
  void* tsan_state_ = nullptr;
};

} // namespace lanewise::runtime::cpu

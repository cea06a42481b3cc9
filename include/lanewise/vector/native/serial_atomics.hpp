// The atomic updates of portable/memory.hpp for a CPU.
#pragma once

#include <lanewise/vector/native/serial.hpp>

#include <iterator>

namespace lanewise::vector::native::serial {

template <atomic_op Op, typename T> LANEWISE_INLINE T updated(T old, T operand, T expected) {
  using wide = portable::working_type<T>;
  switch (Op) {
  case atomic_op::load: return old;
  case atomic_op::exchange: return operand;
  case atomic_op::compare_exchange:
    return convert_element<wide>(old) == convert_element<wide>(expected) ? operand : old;
  default: return portable::binary_element<portable::combination(Op)>(old, operand);
  }
}

/// `atomic` for memory that no other thread reaches, such as SLM.
template <atomic_op Op, typename T, typename Offset, int N>
LANEWISE_INLINE lanes<T, N> update(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                                   const lanes<T, N>& operand, const lanes<T, N>& expected) {
  lanes<T, N> old{};
  const auto update_lane = [&](int i, Offset offset, T source) LANEWISE_INLINE_LAMBDA {
    char* const address = portable::address_at(base, offset);
    old.lane[i] = read_element<T>(address);
    write_element(address, 0, updated<Op>(old.lane[i], source, expected.lane[i]));
  };
  if constexpr (is_tuned<N>) {
    if (all_enabled(enabled)) {
#pragma clang loop unroll(full)
      for (int first = 0; first < N; first += 8) {
        // Offsets that the plugin reads from memory would otherwise wait to learn the address of each store.
        Offset taken[8];
#pragma clang loop unroll(full)
        for (int i = 0; i < 8; ++i) taken[i] = offset_at<true>(offsets, first + i);
#pragma clang loop unroll(full)
        for (int i = 0; i < 8; ++i) update_lane(first + i, taken[i], operand.lane[first + i]);
      }
      return old;
    }
  }
  for (int i = 0; i < N; ++i) {
    if (enabled.lane[i] != 0) update_lane(i, offsets.lane[i], operand.lane[i]);
  }
  return old;
}

/// The most that one compare-exchange covers without a call.
#if defined(__x86_64__) && defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16) && !__has_feature(thread_sanitizer)
using widest_atomic = unsigned __int128;
#else
using widest_atomic = std::uint64_t;
#endif

/// Updates the elements in one `widest_atomic` together, and returns their old values.
template <atomic_op Op, typename T, int N>
LANEWISE_INLINE lanes<T, N> atomic_together(char* first, const lanes<T, N>& operand) {
  // Only a guess, so it may be torn.
  std::uint64_t guess[sizeof(widest_atomic) / 8];
  for (std::size_t i = 0; i < std::size(guess); ++i)
    guess[i] = __atomic_load_n(reinterpret_cast<std::uint64_t*>(first) + i, __ATOMIC_RELAXED);
  for (auto seen = __builtin_bit_cast(widest_atomic, guess);;) {
    const widest_atomic assumed = seen;
    const auto old = __builtin_bit_cast(lanes<T, N>, assumed);
    const auto wanted =
        __builtin_bit_cast(widest_atomic, native::binary<portable::combination(Op)>(old, operand));
    seen = __sync_val_compare_and_swap(reinterpret_cast<widest_atomic*>(first), assumed, wanted);
    if (seen == assumed) return old;
  }
}

/// A locked instruction costs the same for several elements as for one, so a run of sums takes a fraction of
/// them.
template <atomic_op Op, typename T, typename Offset, int N>
LANEWISE_INLINE lanes<T, N> atomic(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                                   const lanes<T, N>& operand, const lanes<T, N>& expected) {
  if constexpr (is_tuned<N> && (Op == atomic_op::add || Op == atomic_op::sub) &&
                sizeof(T) < sizeof(widest_atomic)) {
    char* const first = portable::address_at(base, offsets.lane[0]);
    if (all_enabled(enabled) && is_plain_run<T>(offsets) &&
        reinterpret_cast<std::uintptr_t>(first) % sizeof(widest_atomic) == 0) {
      using part = line<sizeof(widest_atomic) / sizeof(T)>;
      const auto terms = pack<T, N>(unpack(operand));
      lanes<T, N> old;
#pragma clang loop unroll(disable)
      for (int i = 0; i < N; i += part::length)
        native::write_region<part>(
            old.lane + i,
            atomic_together<Op>(first + (i * sizeof(T)), native::read_region<T, part>(terms.lane + i)));
      return old;
    }
  }
  return portable::atomic<Op>(base, offsets, enabled, operand, expected);
}

} // namespace lanewise::vector::native::serial

// Primitives with one address for each lane: `base` plus a byte offset. A disabled lane touches no memory.
#pragma once

#include <lanewise/vector/portable/element.hpp>

namespace lanewise::vector::portable {

/// Goes through integers because programs pass a null base with whole addresses as offsets.
template <typename Offset> LANEWISE_INLINE char* address_at(const char* base, Offset offset) {
  if constexpr (sizeof(Offset) == sizeof(base)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<char*>(reinterpret_cast<std::uintptr_t>(base) + offset);
  } else {
    return const_cast<char*>(base) + offset;
  }
}

/// Disabled lanes take the value of `otherwise`.
template <typename T, typename Offset, int N>
lanes<T, N> gather(const char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                   const lanes<T, N>& otherwise) {
  lanes<T, N> result = otherwise;
  for (int i = 0; i < N; ++i) {
    if (enabled.lane[i] != 0) result.lane[i] = read_element<T>(address_at(base, offsets.lane[i]));
  }
  return result;
}

/// Of the lanes that share an address, the last wins.
template <typename T, typename Offset, int N>
void scatter(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled, const lanes<T, N>& values) {
  for (int i = 0; i < N; ++i) {
    if (enabled.lane[i] != 0) write_element(address_at(base, offsets.lane[i]), 0, values.lane[i]);
  }
}

/// Replaces the element with `update(old)`, which returns false to leave it alone. Returns the old value.
template <typename T, typename Update> LANEWISE_INLINE T exchange_loop(void* address, const Update& update) {
  using bits = unsigned_of<sizeof(T)>;
  auto* const word = static_cast<bits*>(address);
  bits old = __atomic_load_n(word, __ATOMIC_RELAXED);
  for (;;) {
    auto value = __builtin_bit_cast(T, old);
    if (!update(value) || __atomic_compare_exchange_n(word, &old, __builtin_bit_cast(bits, value), true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      return __builtin_bit_cast(T, old);
    }
  }
}

/// What an update that does arithmetic computes.
constexpr binary_op combination(atomic_op op) {
  switch (op) {
  case atomic_op::sub: return binary_op::sub;
  case atomic_op::min: return binary_op::min;
  case atomic_op::max: return binary_op::max;
  case atomic_op::bit_and: return binary_op::bit_and;
  case atomic_op::bit_or: return binary_op::bit_or;
  case atomic_op::bit_xor: return binary_op::bit_xor;
  default: return binary_op::add;
  }
}

template <atomic_op Op, typename T> T atomic_element(void* address, T operand, T expected) {
  using bits = unsigned_of<sizeof(T)>;
  constexpr int order = __ATOMIC_RELAXED;
  [[maybe_unused]] auto* const word = static_cast<bits*>(address);
  [[maybe_unused]] const auto raw = __builtin_bit_cast(bits, operand);
  if constexpr (Op == atomic_op::load) {
    return __builtin_bit_cast(T, __atomic_load_n(word, order));
  } else if constexpr (Op == atomic_op::exchange) {
    return __builtin_bit_cast(T, __atomic_exchange_n(word, raw, order));
  } else if constexpr (Op == atomic_op::compare_exchange) {
    return exchange_loop<T>(address, [&](T& value) {
      const bool matches =
          convert_element<working_type<T>>(value) == convert_element<working_type<T>>(expected);
      value = operand;
      return matches;
    });
  } else if constexpr (is_float<T> || Op == atomic_op::min || Op == atomic_op::max) {
    return exchange_loop<T>(address, [&](T& value) {
      value = binary_element<combination(Op)>(value, operand);
      return true;
    });
  } else {
    switch (Op) {
    case atomic_op::add: return static_cast<T>(__atomic_fetch_add(word, raw, order));
    case atomic_op::sub: return static_cast<T>(__atomic_fetch_sub(word, raw, order));
    case atomic_op::bit_and: return static_cast<T>(__atomic_fetch_and(word, raw, order));
    case atomic_op::bit_or: return static_cast<T>(__atomic_fetch_or(word, raw, order));
    default: return static_cast<T>(__atomic_fetch_xor(word, raw, order));
    }
  }
}

/// Each enabled lane updates its element, with relaxed order, and gets the old value. Disabled lanes get
/// zero. Only a compare-exchange looks at `expected`.
template <atomic_op Op, typename T, typename Offset, int N>
lanes<T, N> atomic(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                   const lanes<T, N>& operand, const lanes<T, N>& expected) {
  lanes<T, N> old{};
  for (int i = 0; i < N; ++i) {
    if (enabled.lane[i] == 0) continue;
    old.lane[i] = atomic_element<Op>(address_at(base, offsets.lane[i]), operand.lane[i], expected.lane[i]);
  }
  return old;
}

} // namespace lanewise::vector::portable

// portable/memory.hpp for a CPU, where one thread runs a whole work-group and takes the lanes in turn.
#pragma once

#include <lanewise/vector/native/elementwise.hpp>
#include <lanewise/vector/native/rearrange.hpp>
#include <lanewise/vector/portable/memory.hpp>

#ifdef __SSE2__
#include <lanewise/vector/native/x86/compress.hpp>
#endif

namespace lanewise::vector::native::serial {

/// Usually known at compile time, which leaves no test for each lane.
template <int N> LANEWISE_INLINE bool all_enabled(const mask<N>& enabled) {
  return __builtin_reduce_and(unpack(enabled) != 0) != 0;
}

/// Whether the lanes address consecutive elements. Offsets that wrap round do not.
template <typename T, typename Offset, int N> LANEWISE_INLINE bool is_run(const lanes<Offset, N>& offsets) {
  constexpr Offset size = sizeof(T);
  const Offset first = offsets.lane[0];
  // Most that fail do so at their ends.
  if (first > std::numeric_limits<Offset>::max() - (N * size) ||
      offsets.lane[N - 1] != first + ((N - 1) * size))
    return false;
  return __builtin_reduce_or(unpack(offsets) ^ (first + (unpack(iota<Offset, N>()) * size))) == 0;
}

/// How far each lane's offset lies above the first one's.
template <typename Offset, int N> struct steps {
  using unsigned_offset = std::make_unsigned_t<Offset>;

  LANEWISE_INLINE explicit steps(const lanes<Offset, N>& offsets) : first(offsets.lane[0]) {
    const auto values = load<unsigned_offset, N>(offsets.lane);
    each = values - values[0];
    longest = __builtin_reduce_max(each);
  }

  /// The plugin sees to it that they are when the offsets are a constant vector plus a scalar.
  LANEWISE_INLINE bool are_constants() const {
    return __builtin_constant_p(longest) && longest <= std::numeric_limits<unsigned_offset>::max() / 2;
  }
  LANEWISE_INLINE bool wrap() const {
    return first > static_cast<Offset>(std::numeric_limits<Offset>::max() - longest);
  }
  template <typename T> LANEWISE_INLINE bool are_consecutive() const {
    return __builtin_reduce_or(each ^ (unpack(iota<unsigned_offset, N>()) * unsigned_offset{sizeof(T)})) == 0;
  }

  Offset first;
  vec<unsigned_offset, N> each;
  unsigned_offset longest;
};

/// Whether the processor has masked loads and stores of such elements. The commonest mask cuts a run short at
/// the end of an array.
template <typename T>
inline constexpr bool can_mask =
#if defined(__AVX512BW__) && defined(__AVX512VL__)
    true;
#elif defined(__AVX2__)
    sizeof(T) >= 4;
#else
    false;
#endif

/// `is_run`, decided at compile time where it can be.
template <typename T, typename Offset, int N>
LANEWISE_INLINE bool is_plain_run(const lanes<Offset, N>& offsets) {
  const steps<Offset, N> apart(offsets);
  return apart.are_constants() ? !apart.wrap() && apart.template are_consecutive<T>() : is_run<T>(offsets);
}

template <int N> LANEWISE_INLINE vec<bool, N> flags_of(const mask<N>& enabled) {
  return __builtin_convertvector(unpack(enabled) != 0, vec<bool, N>);
}

/// A vector load of elements that were stored one by one would wait for every store still in flight.
template <typename T, int N, typename Address> LANEWISE_INLINE lanes<T, N> load_each(Address address_of) {
  vec<T, N> result;
#pragma clang loop unroll(full)
  for (int i = 0; i < N; ++i) result[i] = read_element<register_element<T>>(address_of(i));
  return pack<T, N>(result);
}

template <typename T, int N, typename Address>
LANEWISE_INLINE void store_each(const vec<T, N>& elements, Address address_of) {
#pragma clang loop unroll(full)
  for (int i = 0; i < N; ++i) write_element(address_of(i), 0, elements[i]);
}

/// Moving lanes to scalar registers is the slow part of taking them in turn, so words go two at a time.
/// `InOrder` keeps LLVM from moving them all before the first store, and so through the stack.
template <bool InOrder = false, typename Offset, int N>
LANEWISE_INLINE Offset offset_at(const lanes<Offset, N>& offsets, int lane) {
  if constexpr (sizeof(Offset) == 4 && N % 2 == 0) {
    const std::uint64_t pair = __builtin_bit_cast(vec<std::uint64_t, N / 2>, unpack(offsets))[lane / 2];
    if (InOrder && lane % 2 == 0) asm volatile("" : : "r"(pair));
    return static_cast<Offset>(pair >> (lane % 2 * 32));
  } else {
    return offsets.lane[lane];
  }
}

/// Longer vectors are taken in parts. Other lengths are left to the portable loops.
inline constexpr int longest_tuned = 64;
template <int N> inline constexpr bool is_tuned = N % 8 == 0 && N <= longest_tuned;
template <int N> inline constexpr bool has_tuned_parts = N % 8 == 0 && N > longest_tuned;

/// A test for each lane could not be predicted. This way only the end of the loop is not.
template <int N, typename Visit> LANEWISE_INLINE void for_each_enabled(const mask<N>& enabled, Visit visit) {
  for (std::uint64_t bits = native::mask_bits(enabled); bits != 0; bits &= bits - 1)
    visit(__builtin_ctzll(bits));
}

/// Without `MayWrap`, the caller knows that valid offsets lie far below the top of their type.
template <bool MayWrap = true, typename T, typename Offset, int N>
LANEWISE_INLINE lanes<T, N> gather(const char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                                   const lanes<T, N>& otherwise) {
  if constexpr (is_tuned<N>) {
    if (all_enabled(enabled)) {
      const steps<Offset, N> apart(offsets);
      const char* const first = portable::address_at(base, apart.first);
      if (!apart.are_constants()) {
        if (is_run<T>(offsets)) return pack<T, N>(load<T, N>(first));
        return load_each<T, N>(
            [&](int i) LANEWISE_INLINE_LAMBDA { return portable::address_at(base, offset_at(offsets, i)); });
      }
      if (__builtin_expect(!MayWrap || sizeof(Offset) == sizeof(base) || !apart.wrap(), true)) {
        if (apart.template are_consecutive<T>()) return pack<T, N>(load<T, N>(first));
        return load_each<T, N>([&](int i) LANEWISE_INLINE_LAMBDA { return first + apart.each[i]; });
      }
    }
    if constexpr (can_mask<T>) {
      using word = unsigned_of<sizeof(T)>;
      if (is_plain_run<T>(offsets)) {
        const auto* const first = reinterpret_cast<const word*>(portable::address_at(base, offsets.lane[0]));
        return pack<T, N>(__builtin_bit_cast(
            vec<T, N>, __builtin_masked_load(flags_of(enabled), first, load<word, N>(otherwise.lane))));
      }
    }
    // The loop needs its operands in memory. With copies, the cases above do not.
    const auto places = pack<Offset, N>(unpack(offsets));
    auto result = pack<T, N>(unpack(otherwise));
    for_each_enabled(enabled, [&](int i) LANEWISE_INLINE_LAMBDA {
      result.lane[i] = read_element<T>(portable::address_at(base, places.lane[i]));
    });
    return pack<T, N>(unpack(result));
  } else if constexpr (has_tuned_parts<N>) {
    return by_chunks<T, longest_tuned>(
        [&](const auto&... parts) LANEWISE_INLINE_LAMBDA { return serial::gather<MayWrap>(base, parts...); },
        offsets, enabled, otherwise);
  } else {
    return portable::gather(base, offsets, enabled, otherwise);
  }
}

template <typename T, typename Offset, int N>
LANEWISE_INLINE void scatter(char* base, const lanes<Offset, N>& offsets, const mask<N>& enabled,
                             const lanes<T, N>& values) {
  if constexpr (is_tuned<N>) {
    const steps<Offset, N> apart(offsets);
    char* const first = portable::address_at(base, apart.first);
    const vec<T, N> elements = unpack(values);
    if (all_enabled(enabled)) {
      if (!apart.are_constants()) {
        if (is_run<T>(offsets)) return store<T, N>(first, elements);
        const auto places = pack<Offset, N>(unpack(offsets));
        return store_each<T, N>(elements, [&](int i) LANEWISE_INLINE_LAMBDA {
          return portable::address_at(base, offset_at<true>(places, i));
        });
      }
      if (__builtin_expect(!apart.wrap(), true)) {
        if (apart.template are_consecutive<T>()) return store<T, N>(first, elements);
        return store_each<T, N>(elements,
                                [&](int i) LANEWISE_INLINE_LAMBDA { return first + apart.each[i]; });
      }
    }
    if constexpr (can_mask<T>) {
      using word = unsigned_of<sizeof(T)>;
      if (is_plain_run<T>(offsets))
        return __builtin_masked_store(flags_of(enabled), load<word, N>(values.lane),
                                      reinterpret_cast<word*>(first));
    }
    const auto places = pack<Offset, N>(unpack(offsets));
    const auto sources = pack<T, N>(elements);
    for_each_enabled(enabled, [&](int i) LANEWISE_INLINE_LAMBDA {
      write_element(portable::address_at(base, places.lane[i]), 0, sources.lane[i]);
    });
  } else if constexpr (has_tuned_parts<N>) {
    const auto scatter_part = [&](auto length, int first) LANEWISE_INLINE_LAMBDA {
      using part = line<decltype(length)::value>;
      serial::scatter(base, native::read_region<Offset, part>(offsets.lane + first),
                      native::read_region<std::uint16_t, part>(enabled.lane + first),
                      native::read_region<T, part>(values.lane + first));
    };
    constexpr int tail = N % longest_tuned;
#pragma clang loop unroll_count(4)
    for (int first = 0; first < N - tail; first += longest_tuned)
      scatter_part(std::integral_constant<int, longest_tuned>{}, first);
    if constexpr (tail != 0) scatter_part(std::integral_constant<int, tail>{}, N - tail);
  } else {
    portable::scatter(base, offsets, enabled, values);
  }
}

/// Stores the enabled lanes side by side, and touches nothing past them.
template <typename T, int N>
LANEWISE_INLINE void compress_store(char* first, const mask<N>& enabled, const lanes<T, N>& values) {
#ifdef __SSE2__
  if constexpr (x86::can_compress<T, N>)
    return x86::compress_store(first, native::mask_bits(enabled), values);
#endif
  // Storing every lane spares a branch that could not be predicted.
  lanes<T, N> packed;
  std::size_t count = 0;
  for (int i = 0; i < N; ++i) {
    packed.lane[count] = values.lane[i];
    count += enabled.lane[i] != 0;
  }
  if (count != 0) __builtin_memcpy(first, packed.lane, count * sizeof(T));
}

/// The reverse: the enabled lanes take consecutive elements.
template <typename T, int N>
LANEWISE_INLINE lanes<T, N> expand_load(const char* first, const mask<N>& enabled,
                                        const lanes<T, N>& otherwise) {
#ifdef __SSE2__
  if constexpr (x86::can_compress<T, N>)
    return native::blend(enabled, x86::expand_load<T, N>(first, native::mask_bits(enabled)), otherwise);
#endif
  lanes<T, N> result = otherwise;
  for (int i = 0, count = 0; i < N; ++i) {
    if (enabled.lane[i] != 0) result.lane[i] = read_element<T>(first, count++);
  }
  return result;
}

} // namespace lanewise::vector::native::serial

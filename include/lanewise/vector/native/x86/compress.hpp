// Moves the chosen lanes of a vector to or from consecutive elements, and touches nothing beyond those.
#pragma once

#include <lanewise/vector/native/registers.hpp>

namespace lanewise::vector::native::x86 {

/// The next call nearly always carries on from this one.
LANEWISE_INLINE void prefetch_output(const char* first) {
  __builtin_prefetch(first + 4096, /*write=*/0, /*second cache=*/2);
  __builtin_prefetch(first + 1024);
}

#if defined(__AVX512F__)

#ifdef __AVX512VBMI2__
inline constexpr int least_compressed_size = 1;
#else
inline constexpr int least_compressed_size = 4;
#endif

template <typename T, int N>
inline constexpr bool can_compress =
    sizeof(T) >= least_compressed_size && is_power_of_two(N) && N >= 8 && N <= 64;

template <typename Word, int N>
LANEWISE_INLINE vec<Word, N> to_front(const vec<Word, N>& values, std::uint64_t bits) {
  if constexpr (sizeof(Word) == 1)
    return __builtin_ia32_compressqi512_mask(values, values, bits);
  else if constexpr (sizeof(Word) == 2)
    return __builtin_ia32_compresshi512_mask(values, values, bits);
  else if constexpr (sizeof(Word) == 4)
    return __builtin_ia32_compresssi512_mask(values, values, bits);
  else
    return __builtin_ia32_compressdi512_mask(values, values, bits);
}

/// Compressing straight into memory is slow on AMD's processors, so it is done in a register.
template <typename T, int N>
LANEWISE_INLINE void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) {
  using word = unsigned_of<sizeof(T)>;
  constexpr int width = 64 / sizeof(T);
  constexpr int taken = N < width ? N : width;
  prefetch_output(first);
#pragma clang loop unroll(full)
  for (int part = 0; part < N; part += taken) {
    word padded[width] = {};
    store<word, taken>(padded, load<word, taken>(values.lane + part));
    const std::uint64_t chosen = static_cast<unsigned_of<taken / 8>>(bits >> part);
    const std::size_t count = __builtin_popcountll(chosen);
    const auto filled =
        static_cast<unsigned_of<width / 8>>((count == 64 ? 0 : std::uint64_t{1} << count) - 1);
    __builtin_masked_store(__builtin_bit_cast(vec<bool, width>, filled),
                           to_front<word, width>(load<word, width>(padded), chosen),
                           reinterpret_cast<word*>(first));
    first += count * sizeof(T);
  }
}

template <typename T, int N> LANEWISE_INLINE lanes<T, N> expand_load(const char* first, std::uint64_t bits) {
  using word = unsigned_of<sizeof(T)>;
  lanes<T, N> result;
  store<word, N>(result.lane, __builtin_masked_expand_load(
                                  __builtin_bit_cast(vec<bool, N>, static_cast<unsigned_of<N / 8>>(bits)),
                                  reinterpret_cast<const word*>(first), vec<word, N>(0)));
  return result;
}

#elif defined(__AVX2__)

template <typename T, int N> inline constexpr bool can_compress = sizeof(T) == 4 && N % 8 == 0 && N <= 64;

/// Tables for registers of N lanes. A template, so that only its users pay for working them out.
template <int N> struct compress_tables {
  constexpr compress_tables() {
    for (std::int32_t& lane : chosen) lane = -1;
    for (int bits = 0; bits < 1 << N; ++bits) {
      for (int lane = 0, rank = 0; lane < N; ++lane) {
        ranks[bits][lane] = rank;
        if (((bits >> lane) & 1) != 0) chosen[(2 * N * bits) + N + rank++] = lane;
      }
    }
    for (int i = 0; i < N; ++i) below_zero[i] = -1;
  }
  /// For each mask, N negative numbers and then the lanes that it chooses. A read may start up to a whole
  /// vector further on.
  alignas(64) std::int32_t chosen[(2 * N << N) + 64] = {};
  /// And how many chosen lanes come before each lane.
  std::uint8_t ranks[1 << N][N] = {};
  std::int32_t below_zero[2 * N] = {};
};
template <int N> inline constexpr compress_tables<N> tables;

/// Masked stores are very slow on AMD's processors, so this stores whole registers. Those that would reach
/// too far go where the last eight elements belong, which are collected on the way and stored over them.
template <typename T, int N>
LANEWISE_INLINE void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) {
  using words = vec<std::int32_t, 8>;
  constexpr auto& table = tables<2 * sizeof(T)>;
  // The part's chosen lanes, from eight before `end` of them.
  const auto order = [&](int part, std::size_t end) LANEWISE_INLINE_LAMBDA {
    return load<std::int32_t, 8>(table.chosen + (16 * ((bits >> part) & 255)) + end);
  };
  const auto moved = [&](int part, const words& sources) LANEWISE_INLINE_LAMBDA -> words {
    return __builtin_ia32_permvarsi256(load<std::int32_t, 8>(values.lane + part), sources);
  };
  const auto count_from = [&](int part) LANEWISE_INLINE_LAMBDA -> std::size_t {
    return __builtin_popcountll(bits >> part);
  };
  const std::size_t count = count_from(0);
  words last = moved(0, order(0, count));
#pragma clang loop unroll(full)
  for (int part = 8; part < N; part += 8) {
    const words sources = order(part, count_from(part));
    last = sources < 0 ? last : moved(part, sources);
  }
  prefetch_output(first);
  char* const end = first + (4 * count);
  if (__builtin_expect(count >= 8, true)) {
#pragma clang loop unroll(full)
    for (int part = 0; part + 8 < N; part += 8) {
      char* const place = part == 0 ? first : end - (4 * (count_from(part) > 8 ? count_from(part) : 8));
      store<std::int32_t, 8>(place, moved(part, order(part, 8)));
    }
    store<std::int32_t, 8>(end - sizeof last, last);
  } else if (bits != 0) {
    // This starts before `first`.
    __builtin_ia32_maskstored256(reinterpret_cast<int __attribute__((vector_size(32)))*>(
                                     reinterpret_cast<std::uintptr_t>(end) - sizeof last),
                                 ~load<std::int32_t, 8>(table.below_zero + count), last);
  }
}

/// Lanes that are not chosen are unspecified.
template <typename T, int N> LANEWISE_INLINE lanes<T, N> expand_load(const char* first, std::uint64_t bits) {
  using words = vec<std::int32_t, 8>;
  constexpr auto& table = tables<2 * sizeof(T)>;
  lanes<T, N> result;
#pragma clang loop unroll(full)
  for (int part = 0; part < N; part += 8) {
    const unsigned chosen = (bits >> part) & 255;
    const std::ptrdiff_t count = __builtin_popcount(chosen);
    const words packed =
        __builtin_ia32_maskloadd256(reinterpret_cast<const int __attribute__((vector_size(32)))*>(first),
                                    load<std::int32_t, 8>(table.below_zero + 8 - count));
    store<std::int32_t, 8>(
        result.lane + part,
        __builtin_ia32_permvarsi256(
            packed, __builtin_convertvector(load<std::uint8_t, 8>(table.ranks[chosen]), words)));
    first += 4 * count;
  }
  return result;
}

#else

template <typename T, int N> inline constexpr bool can_compress = false;
template <typename T, int N> lanes<T, N> expand_load(const char* first, std::uint64_t bits) = delete;
template <typename T, int N>
void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) = delete;

#endif

} // namespace lanewise::vector::native::x86

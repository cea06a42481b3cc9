// Moves the chosen lanes of a vector to or from consecutive elements, and touches nothing beyond those.
#pragma once

#include <lanewise/vector/native/registers.hpp>

namespace lanewise::vector::native::x86 {

/// The next call nearly always carries on from this one.
LANEWISE_INLINE void prefetch_output(const char* first) { __builtin_prefetch(first + 1024); }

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
  /// Two of them are read at offsets of up to a whole vector.
  static constexpr int margin = 64;

  constexpr compress_tables() {
    for (int bits = 0; bits < 1 << N; ++bits) {
      for (int lane = 0, rank = 0; lane < N; ++lane) {
        ranks[bits][lane] = rank;
        if (((bits >> lane) & 1) != 0) to_front[margin + (N * bits) + rank++] = lane;
      }
    }
    for (int i = 0; i < margin; ++i) below_zero[i] = -1;
  }
  /// For each mask, the lanes that it chooses.
  std::uint8_t to_front[margin + (N << N) + margin] = {};
  /// And how many of those come before each lane.
  std::uint8_t ranks[1 << N][N] = {};
  std::int32_t below_zero[2 * margin] = {};
};
template <int N> inline constexpr compress_tables<N> tables;

/// Masked stores are very slow on AMD's processors, so this stores whole registers. Those that would reach
/// too far go where the last eight elements belong, which are collected on the way and stored over them.
template <typename T, int N>
LANEWISE_INLINE void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) {
  using words = vec<std::int32_t, 8>;
  constexpr auto& table = tables<2 * sizeof(T)>;
  const auto moved = [&](int part, std::ptrdiff_t skipped) LANEWISE_INLINE_LAMBDA -> words {
    const std::uint8_t* const order = table.to_front + table.margin + (8 * ((bits >> part) & 255));
    return __builtin_ia32_permvarsi256(
        load<std::int32_t, 8>(values.lane + part),
        __builtin_convertvector(load<std::uint8_t, 8>(order + skipped), words));
  };
  const auto before = [&](int part) LANEWISE_INLINE_LAMBDA {
    return std::ptrdiff_t{__builtin_popcountll(bits & ((std::uint64_t{1} << part) - 1))};
  };
  const std::ptrdiff_t ending = __builtin_popcountll(bits) - 8;
  words last = moved(0, ending);
#pragma clang loop unroll(full)
  for (int part = 8; part < N; part += 8) {
    const std::ptrdiff_t skipped = ending - before(part);
    last = load<std::int32_t, 8>(table.below_zero + table.margin + skipped) < 0 ? last : moved(part, skipped);
  }
  prefetch_output(first);
  if (ending >= 0) {
#pragma clang loop unroll(full)
    for (int part = 0; part + 8 < N; part += 8)
      store<std::int32_t, 8>(first + (4 * (before(part) < ending ? before(part) : ending)), moved(part, 0));
    store<std::int32_t, 8>(first + (4 * ending), last);
  } else if (bits != 0) {
    // This starts before `first`.
    __builtin_ia32_maskstored256(reinterpret_cast<int __attribute__((vector_size(32)))*>(
                                     reinterpret_cast<std::intptr_t>(first) + (4 * ending)),
                                 ~load<std::int32_t, 8>(table.below_zero + table.margin + ending), last);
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
                                    load<std::int32_t, 8>(table.below_zero + table.margin - count));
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

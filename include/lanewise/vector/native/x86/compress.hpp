// Stores the chosen lanes of a vector side by side, and nothing beyond them.
#pragma once

#include <lanewise/vector/native/registers.hpp>

namespace lanewise::vector::native::x86 {

#if defined(__AVX512F__)

#ifdef __AVX512VBMI2__
inline constexpr int least_compressed_size = 1;
#else
inline constexpr int least_compressed_size = 4;
#endif

template <typename T, int N>
inline constexpr bool can_compress =
    sizeof(T) >= least_compressed_size && is_power_of_two(N) && N >= 8 && N <= 64;

template <typename T, int N>
LANEWISE_INLINE void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) {
  using word = unsigned_of<sizeof(T)>;
  __builtin_masked_compress_store(__builtin_bit_cast(vec<bool, N>, static_cast<unsigned_of<N / 8>>(bits)),
                                  load<word, N>(values.lane), reinterpret_cast<word*>(first));
}

#elif defined(__AVX2__)

template <typename T, int N> inline constexpr bool can_compress = sizeof(T) == 4 && N % 8 == 0 && N <= 64;

/// Permutations for each mask of N lanes. A template, so that only its users pay for working it out.
template <int N> struct compress_orders {
  constexpr compress_orders() {
    for (int bits = 0; bits < 1 << N; ++bits) {
      const int count = __builtin_popcount(bits);
      for (int lane = 0, rank = 0; lane < N; ++lane) {
        if (lane < N - count) shift_in[bits][lane] = lane + count;
        if (((bits >> lane) & 1) == 0) continue;
        to_front[bits][rank] = lane;
        shift_in[bits][N - count + rank++] = lane - 128;
      }
    }
  }
  std::int8_t to_front[1 << N][N] = {};
  /// Moves a register down to make room for the chosen lanes of another, whose indices are negative.
  std::int8_t shift_in[1 << N][N] = {};
};
template <int N> inline constexpr compress_orders<N> orders;

/// Masked stores are very slow on AMD's processors. So whole registers are stored for as long as they fit,
/// and then the last eight elements, which are collected on the way.
template <typename T, int N>
LANEWISE_INLINE void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) {
  using words = vec<std::int32_t, 8>;
  constexpr auto& table = orders<2 * sizeof(T)>;
  const int total = __builtin_popcountll(bits);
  std::int32_t discarded[8];
  words last = 0;
#pragma clang loop unroll(full)
  for (int i = 0, done = 0; i < N; i += 8) {
    const unsigned chosen = (bits >> i) & 255;
    const words part = load<std::int32_t, 8>(values.lane + i);
    const auto to_front = __builtin_convertvector(load<std::int8_t, 8>(table.to_front[chosen]), words);
    const auto shift_in = __builtin_convertvector(load<std::int8_t, 8>(table.shift_in[chosen]), words);
    void* const target =
        __builtin_unpredictable(done + 8 <= total) ? static_cast<void*>(first + (4 * done)) : discarded;
    if (i + 8 < N) store<std::int32_t, 8>(target, __builtin_ia32_permvarsi256(part, to_front));
    const words added = __builtin_ia32_permvarsi256(part, shift_in);
    const words moved = __builtin_ia32_permvarsi256(last, shift_in);
    last = shift_in < 0 ? added : moved;
    done += __builtin_popcount(chosen);
  }
  // This may lie before `first`.
  auto* const ending = reinterpret_cast<int __attribute__((vector_size(32)))*>(
      reinterpret_cast<std::intptr_t>(first) + (4 * (total - 8)));
  if (total >= 8)
    store<std::int32_t, 8>(ending, last);
  else if (total != 0)
    __builtin_ia32_maskstored256(ending, words{7, 6, 5, 4, 3, 2, 1, 0} - total, last);
}

#else

template <typename T, int N> inline constexpr bool can_compress = false;
template <typename T, int N>
void compress_store(char* first, std::uint64_t bits, const lanes<T, N>& values) = delete;

#endif

} // namespace lanewise::vector::native::x86

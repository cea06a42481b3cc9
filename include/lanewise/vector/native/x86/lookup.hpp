// Indexes a table that fits in a few registers.
#pragma once

#include <lanewise/vector/native/x86/dot.hpp>

namespace lanewise::vector::native::x86 {

/// Longer tables are faster to read from memory, lane by lane.
template <typename T, int TableLength, int N>
inline constexpr bool can_look_up =
    sizeof(T) <= 4 && is_power_of_two(TableLength) && TableLength <= 4 * register_words && N >= 8;

using table_words = words<register_words>;

/// Only the low bits of the indices count.
LANEWISE_INLINE table_words look_up_register(const table_words& table, const table_words& indices) {
#ifdef __AVX512BW__
  return __builtin_ia32_permvarsi512(table, indices);
#else
  return __builtin_ia32_permvarsi256(table, indices);
#endif
}

/// A table that is shorter than a register repeats.
template <int Length, typename Word>
LANEWISE_INLINE table_words look_up_words(const Word* table, const table_words& indices) {
  if constexpr (Length > register_words) {
    const table_words low = look_up_words<Length / 2>(table, indices);
    const table_words high = look_up_words<Length / 2>(table + (Length / 2), indices);
    return (indices << (31 - __builtin_ctz(Length / 2))) < 0 ? high : low;
  } else {
    vec<Word, register_words> entries;
#pragma clang loop unroll(full)
    for (int i = 0; i < register_words; ++i) entries[i] = load<Word, Length>(table)[i % Length];
    return look_up_register(__builtin_convertvector(entries, table_words), indices);
  }
}

template <typename T, int TableLength, int N>
LANEWISE_INLINE lanes<T, N> look_up(const lanes<T, TableLength>& table,
                                    const lanes<std::uint16_t, N>& indices) {
  using word = unsigned_of<sizeof(T)>;
  return by_chunks<T, register_words>(
      [&](const auto& part) LANEWISE_INLINE_LAMBDA {
        constexpr int length = sizeof part.lane / sizeof part.lane[0];
        std::uint16_t padded[register_words] = {};
        store<std::uint16_t, length>(padded, unpack(part));
        const table_words found = look_up_words<TableLength>(
            reinterpret_cast<const word*>(table.lane),
            __builtin_convertvector(load<std::uint16_t, register_words>(padded), table_words));
        const auto narrow = __builtin_convertvector(found, vec<word, register_words>);
        return pack<T, length>(load<T, length>(&narrow));
      },
      indices);
}

} // namespace lanewise::vector::native::x86

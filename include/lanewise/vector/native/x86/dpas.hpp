// dpas on bytes with VNNI, whose operands are packed just as dpas's are.
#pragma once

#include <lanewise/vector/native/x86/dot.hpp>

namespace lanewise::vector::native::x86 {

/// vpdpbusd multiplies unsigned bytes by signed ones. Where A's bytes are of the same kind as B's, flipping
/// their top bits makes them the other kind, and what that adds to each column is taken out first.
template <int Rows, int Columns, bool SignedA, bool SignedB>
__attribute__((noinline)) static void multiply_bytes(std::int32_t* __restrict c, const std::uint32_t* b,
                                                     const std::uint32_t* a) {
  constexpr int steps = 8;
  constexpr int width = Columns < register_words ? Columns : register_words;
  constexpr std::uint32_t flipped = SignedA == SignedB ? 0x80808080U : 0;
  std::uint32_t of_other_kind[Rows * steps];
  if constexpr (flipped != 0) {
    store<std::uint32_t, Rows * steps>(of_other_kind, load<std::uint32_t, Rows * steps>(a) ^ flipped);
    // A broadcast from memory is free, and one from a register is not.
    asm("" : "+m"(of_other_kind));
    a = of_other_kind;
  }
  for (int left = 0; left < Columns; left += width) {
    const auto add_products = [&](const words<width>& sums, std::uint32_t of_a,
                                  int step) LANEWISE_INLINE_LAMBDA {
      const auto x = __builtin_bit_cast(bytes<width>, vec<std::uint32_t, width>(of_a));
      const auto y = load<char, 4 * width>(b + (step * Columns) + left);
      return SignedB ? add_dot4_bytes<width>(sums, x, y) : add_dot4_bytes<width>(sums, y, x);
    };
    words<width> excess = 0;
    words<width> sums[Rows];
#pragma clang loop unroll(full)
    for (int row = 0; row < Rows; ++row) sums[row] = load<std::int32_t, width>(c + (row * Columns) + left);
#pragma clang loop unroll(full)
    for (int step = 0; step < steps; ++step) {
      if constexpr (flipped != 0) excess = add_products(excess, flipped, step);
#pragma clang loop unroll(full)
      for (int row = 0; row < Rows; ++row)
        sums[row] = add_products(sums[row], read_element<std::uint32_t>(a, (row * steps) + step), step);
    }
#pragma clang loop unroll(full)
    for (int row = 0; row < Rows; ++row)
      store<std::int32_t, width>(c + (row * Columns) + left, sums[row] - excess);
  }
}

} // namespace lanewise::vector::native::x86

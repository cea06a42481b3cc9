// The values that vector primitives take and give, and the names of the operations on them.
#pragma once

#include <lanewise/vector/formats.hpp>

#include <cstdint>

namespace lanewise::vector {

/// A plain array, so that its layout and calling convention do not change with the instruction set.
/// T is a fixed-width integer, float, double, or one of the short floats.
template <typename T, int N> struct lanes {
  T lane[N];
};

/// Any non-zero lane is true. Primitives that make a mask give 0 or 1.
template <int N> using mask = lanes<std::uint16_t, N>;

/// Integers wrap. Shift counts are taken modulo the width. Integer division never traps: a divisor that would
/// is taken as 1. `min` and `max` of a number and a NaN give the number.
enum class binary_op : std::uint8_t { add, sub, mul, div, rem, bit_and, bit_or, bit_xor, shl, shr, min, max };

/// The roundings and `sqrt` are IEEE's. The zero counts give the width for 0.
enum class unary_op : std::uint8_t {
  negate,
  abs,
  bit_not,
  popcount,
  leading_zeros,
  trailing_zeros,
  reverse_bits,
  sqrt,
  floor,
  ceil,
  trunc,
  round_even
};

enum class compare_op : std::uint8_t { eq, ne, lt, le, gt, ge };

/// `min` and `max` follow the element type. A compare-exchange of floats compares them as numbers.
enum class atomic_op : std::uint8_t {
  load,
  exchange,
  compare_exchange,
  add,
  sub,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor
};

/// Rows of `Width` elements, picked out of an array. Strides are in elements, and may be 0.
template <int Rows, int RowStride, int Width, int Stride> struct region {
  static constexpr int rows = Rows;
  static constexpr int row_stride = RowStride;
  static constexpr int width = Width;
  static constexpr int stride = Stride;

  static constexpr int length = Rows * Width;
  /// From the first element to the last.
  static constexpr int span = ((Rows - 1) * RowStride) + ((Width - 1) * Stride) + 1;
  static constexpr bool contiguous = (Width == 1 || Stride == 1) && (Rows == 1 || RowStride == Width);

  static constexpr int position(int lane) { return (lane / Width * RowStride) + (lane % Width * Stride); }
};

template <int Length, int Stride = 1> using line = region<1, 0, Length, Stride>;

constexpr bool is_power_of_two(int n) { return n > 0 && (n & (n - 1)) == 0; }

constexpr int ceil_power_of_two(int n) {
  int power = 1;
  while (power < n) power *= 2;
  return power;
}

/// A vector's bytes are viewed as other types, and memory is read as whatever type a kernel names.
template <typename T> struct __attribute__((may_alias)) aliased {
  T value;
};

template <typename T> LANEWISE_INLINE T read_element(const void* first, std::ptrdiff_t index = 0) {
  return static_cast<const aliased<T>*>(first)[index].value;
}

template <typename T> LANEWISE_INLINE void write_element(void* first, std::ptrdiff_t index, T value) {
  static_cast<aliased<T>*>(first)[index].value = value;
}

} // namespace lanewise::vector

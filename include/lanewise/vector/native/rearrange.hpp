// portable/rearrange.hpp, with clang's vector types.
#pragma once

#include <lanewise/vector/native/elementwise.hpp>
#include <lanewise/vector/native/memory.hpp>
#include <lanewise/vector/portable/rearrange.hpp>

#ifdef __AVX2__
#include <lanewise/vector/native/x86/lookup.hpp>
#endif

#include <utility>

namespace lanewise::vector::native {

/// A region's span as two vectors whose length is a power of two: one from its start, one up to its end. They
/// overlap unless the span is a power of two, and reach nothing outside it.
template <typename Region> struct windows {
  static constexpr int length = Region::span == 1 ? 1 : ceil_power_of_two(Region::span) / 2;
  static constexpr int second = Region::span - length;

  /// The shuffle index of the region's `lane`.
  static constexpr int source(int lane) {
    const int position = Region::position(lane);
    return position < length ? position : position - second + length;
  }

  /// The region's lane at `position` in the span, or -1.
  static constexpr int lane_at(int position) {
    const int row = position / (Region::rows == 1 ? Region::span : Region::row_stride);
    const int within = position - (row * Region::row_stride);
    const int column = within / Region::stride;
    return within % Region::stride == 0 && column < Region::width ? (row * Region::width) + column : -1;
  }
};

/// Shuffling pays while most of what it loads is near something wanted.
template <typename T, typename Region>
inline constexpr bool suits_shuffle =
    !is_long<T, Region::span> && !is_long<T, Region::length> && Region::span <= 8 * Region::length;

template <typename T, typename Region, int... Lane>
LANEWISE_INLINE vec<T, Region::length> read_shuffled(const T* first,
                                                     std::integer_sequence<int, Lane...> /*unused*/) {
  using pair = windows<Region>;
  return __builtin_shufflevector(load<T, pair::length>(first), load<T, pair::length>(first + pair::second),
                                 pair::source(Lane)...);
}

template <typename T, typename Region, int Start, int... Position>
LANEWISE_INLINE void write_window(T* first, const vec<T, Region::length>& values,
                                  std::integer_sequence<int, Position...> /*unused*/) {
  using pair = windows<Region>;
  const auto spread = __builtin_shufflevector(values, values, pair::lane_at(Start + Position)...);
  const auto old = load<T, pair::length>(first + Start);
  store<T, pair::length>(
      first + Start,
      __builtin_shufflevector(old, spread,
                              (pair::lane_at(Start + Position) < 0 ? Position : pair::length + Position)...));
}

/// Calls `visit(piece, lane, position)` for the parts of a region that is too big to move at once.
template <typename T, typename Region, typename Visit>
LANEWISE_INLINE void for_each_piece(const Visit& visit) {
  if constexpr (Region::rows > 1) {
    for (int row = 0; row < Region::rows; ++row) {
      visit(line<Region::width, Region::stride>{}, row * Region::width, row * Region::row_stride);
    }
  } else {
    constexpr int step = Region::stride > 8 ? 1 : chunk_length<T> / ceil_power_of_two(Region::stride);
    constexpr int tail = Region::width % step;
    for (int lane = 0; lane < Region::width - tail; lane += step) {
      visit(line<step, Region::stride>{}, lane, lane * Region::stride);
    }
    constexpr int rest = Region::width - tail;
    if constexpr (tail != 0) visit(line<tail, Region::stride>{}, rest, rest * Region::stride);
  }
}

template <typename T, typename Region>
LANEWISE_INLINE lanes<T, Region::length> read_region(const void* first) {
  constexpr int length = Region::length;
  const auto* const elements = static_cast<const T*>(first);
  if constexpr (Region::contiguous && !is_long<T, length>) {
    return pack<T, length>(load<T, length>(first));
  } else if constexpr (Region::contiguous) {
    lanes<T, length> result;
    __builtin_memcpy(result.lane, elements, sizeof result);
    return result;
  } else if constexpr (suits_shuffle<T, Region>) {
    return pack<T, length>(read_shuffled<T, Region>(elements, std::make_integer_sequence<int, length>{}));
  } else {
    lanes<T, length> result;
    for_each_piece<T, Region>([&](auto piece, int lane, int position) LANEWISE_INLINE_LAMBDA {
      using part = decltype(piece);
      const auto values = read_region<T, part>(elements + position);
      if constexpr (is_long<T, part::length>)
        __builtin_memcpy(result.lane + lane, values.lane, sizeof values);
      else
        store<T, part::length>(result.lane + lane, unpack(values));
    });
    return result;
  }
}

template <typename Region, typename T>
LANEWISE_INLINE void write_region(void* first, const lanes<T, Region::length>& values) {
  constexpr int length = Region::length;
  constexpr int row_span = ((Region::width - 1) * Region::stride) + 1;
  constexpr bool in_order = Region::stride > 0 && (Region::rows == 1 || Region::row_stride >= row_span);
  auto* const elements = static_cast<T*>(first);
  if constexpr (Region::contiguous && !is_long<T, length>) {
    store<T, length>(first, unpack(values));
  } else if constexpr (Region::contiguous) {
    __builtin_memmove(elements, values.lane, sizeof values);
  } else if constexpr (!in_order) {
    portable::write_region<Region>(first, values);
  } else if constexpr (suits_shuffle<T, Region>) {
    const vec<T, length> copy = unpack(values);
    constexpr std::make_integer_sequence<int, windows<Region>::length> positions;
    write_window<T, Region, 0>(elements, copy, positions);
    write_window<T, Region, windows<Region>::second>(elements, copy, positions);
  } else {
    const lanes<T, length> copy = values;
    for_each_piece<T, Region>([&](auto piece, int lane, int position) LANEWISE_INLINE_LAMBDA {
      using part = decltype(piece);
      write_region<part>(elements + position, read_region<T, line<part::length>>(copy.lane + lane));
    });
  }
}

template <int N> LANEWISE_INLINE std::uint64_t mask_bits(const mask<N>& chosen) {
  if constexpr (is_power_of_two(N) && N >= 8) {
    return __builtin_bit_cast(unsigned_of<N / 8>, __builtin_convertvector(unpack(chosen) != 0, vec<bool, N>));
  } else {
    return portable::mask_bits(chosen);
  }
}

template <typename T, int TableLength, int N>
LANEWISE_INLINE lanes<T, N> permute(const lanes<T, TableLength>& table,
                                    const lanes<std::uint16_t, N>& indices) {
  if (LANEWISE_ON_WARP) {
    const auto positions =
        binary<binary_op::rem>(convert<std::uint32_t>(indices), broadcast<N>(std::uint32_t{TableLength}));
    // Only this copy need be in memory.
    const lanes<T, TableLength> copy = table;
    return native::gather(reinterpret_cast<const char*>(&copy),
                          binary<binary_op::mul>(positions, broadcast<N>(std::uint32_t{sizeof(T)})),
                          broadcast<N>(std::uint16_t{1}), lanes<T, N>{});
  }
#ifdef __AVX2__
  if constexpr (x86::can_look_up<T, TableLength, N>) {
    if (!LANEWISE_ON_GPU) return x86::look_up(table, indices);
  }
#endif
  return portable::permute(table, indices);
}

template <int N> LANEWISE_INLINE lanes<std::uint32_t, N> rank(const mask<N>& chosen) {
  if (LANEWISE_ON_WARP) {
    lanes<std::uint32_t, N> result;
    lanewise_whole_rank(&result, N, sizeof(std::uint32_t), &chosen);
    return result;
  }
  return portable::rank(chosen);
}

} // namespace lanewise::vector::native

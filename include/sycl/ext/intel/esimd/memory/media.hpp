// Loads and stores of `Rows` by `Columns` elements of an image. x is in bytes, and may be negative like y.
#pragma once

#include <lanewise/memory/tile.hpp>
#include <sycl/ext/intel/esimd/simd.hpp>

namespace sycl::ext::intel::esimd {
namespace detail {

template <typename T, int Rows, int Columns, typename Accessor, unsigned Plane>
constexpr void check_media_block() {
  constexpr int width = Columns * sizeof(T);
  static_assert(std::is_same_v<surface_t<Accessor>, lanewise::detail::image_surface>,
                "media blocks need an image accessor");
  static_assert(width <= 64 && Rows <= 64 && width * Rows <= 256,
                "a media block is at most 64 bytes wide, 64 rows high and 256 bytes in all");
  static_assert(Plane == 0, "Lanewise has no planar images, so the plane must be 0");
}

LANEWISE_INLINE memory::tile tile_of(const lanewise::detail::image_surface& image, unsigned x, unsigned y) {
  return {image.base, image.width, image.height, image.pitch, static_cast<int>(x), static_cast<int>(y)};
}

/// Outside the image, a load repeats the nearest pixel.
inline void load_clamped(const memory::tile& from, int pixel_bytes, int columns, int rows,
                         std::uint8_t* result) {
  const auto clamp = [](int value, int highest) { return value < 0 ? 0 : value > highest ? highest : value; };
  const int last_pixel = static_cast<int>(from.width) - pixel_bytes;
  for (int row = 0; row < rows; ++row) {
    const int y = clamp(from.y + row, static_cast<int>(from.height) - 1);
    for (int x = from.x; x < from.x + columns; ++x) {
      const int within = ((x % pixel_bytes) + pixel_bytes) % pixel_bytes;
      *result++ = from.base[(std::ptrdiff_t{y} * from.pitch) + clamp(x - within, last_pixel) + within];
    }
  }
}

} // namespace detail

template <typename T, int Rows, int Columns, typename Accessor, unsigned Plane = 0>
LANEWISE_INLINE simd<T, Rows * Columns> media_block_load(const Accessor& source, unsigned x, unsigned y) {
  detail::check_media_block<T, Rows, Columns, Accessor, Plane>();
  constexpr int width = Columns * sizeof(T);
  const lanewise::detail::image_surface image = surface_of(source);
  const auto from = detail::tile_of(image, x, y);
  lanewise::vector::lanes<std::uint8_t, width * Rows> bytes;
  if (from.holds<std::uint8_t>(0, 0, width, Rows))
    bytes = lanewise::memory::load_tile<std::uint8_t, width, Rows>(from);
  else
    detail::load_clamped(from, static_cast<int>(image.pixel_bytes), width, Rows, bytes.lane);
  return lanewise::vector::reinterpret<detail::format_t<T>>(bytes);
}

template <typename T, int Rows, int Columns, typename Accessor, unsigned Plane = 0>
LANEWISE_INLINE void media_block_store(const Accessor& target, unsigned x, unsigned y,
                                       const simd<T, Rows * Columns>& values) {
  detail::check_media_block<T, Rows, Columns, Accessor, Plane>();
  lanewise::memory::store_tile<Columns * sizeof(T)>(
      detail::tile_of(surface_of(target), x, y),
      lanewise::vector::reinterpret<std::uint8_t>(lanes_of(values)));
}

using SurfaceIndex = unsigned int;

/// Only SLM has an index: buffers and images are reached by address.
template <typename Accessor> constexpr SurfaceIndex get_surface_index(const Accessor& /*accessor*/) {
  static_assert(detail::is_local_accessor<Accessor>,
                "get_surface_index: Lanewise has no binding table, so buffers and images have no index");
  return 254;
}

} // namespace sycl::ext::intel::esimd

// Names that several families of ESIMD operations share.
#pragma once

#include <sycl/ext/intel/esimd/detail/macros.hpp>

#include <cstdint>
#include <type_traits>

namespace sycl::ext::intel::esimd {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;

struct saturation_on_tag : std::true_type {};
struct saturation_off_tag : std::false_type {};
inline constexpr saturation_on_tag saturation_on{};
inline constexpr saturation_off_tag saturation_off{};

enum class rgba_channel : std::uint8_t { R, G, B, A };

/// Bit i stands for rgba_channel i.
enum class rgba_channel_mask : std::uint8_t {
  R = 1,
  G,
  GR,
  B,
  BR,
  BG,
  BGR,
  A,
  AR,
  AG,
  AGR,
  AB,
  ABR,
  ABG,
  ABGR
};

constexpr int is_channel_enabled(rgba_channel_mask channels, rgba_channel channel) {
  return (static_cast<int>(channels) >> static_cast<int>(channel)) & 1;
}

constexpr int get_num_channels_enabled(rgba_channel_mask channels) {
  return __builtin_popcount(static_cast<unsigned>(channels));
}

enum class atomic_op : std::uint8_t {
  add = 0x0,
  sub = 0x1,
  inc = 0x2,
  dec = 0x3,
  umin = 0x4,
  umax = 0x5,
  xchg = 0x6,
  cmpxchg = 0x7,
  bit_and = 0x8,
  bit_or = 0x9,
  bit_xor = 0xa,
  smin = 0xb,
  smax = 0xc,
  fmax = 0x10,
  fmin = 0x11,
  fcmpxchg = 0x12,
  fcmpwr = fcmpxchg,
  fadd = 0x13,
  fsub = 0x14,
  load = 0x15,
  store = 0x16,
  /// Retired: a `dec` that returns the new value.
  predec = 0xff
};

enum class memory_kind : std::uint8_t { global = 0, image = 2, local = 3 };
enum class fence_flush_op : std::uint8_t { none = 0, evict = 1, invalidate = 2, clean = 4 };
enum class fence_scope : std::uint8_t { group, local, tile, gpu, gpus, system, system_acquire };

enum class raw_send_eot : std::uint8_t { not_eot, eot };
enum class raw_send_sendc : std::uint8_t { not_sendc, sendc };

namespace detail {
template <typename T>
inline constexpr bool is_saturation_tag_v =
    std::is_same_v<T, saturation_on_tag> || std::is_same_v<T, saturation_off_tag>;
}

} // namespace sycl::ext::intel::esimd

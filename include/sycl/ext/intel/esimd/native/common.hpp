#pragma once

#include <cstdint>

namespace sycl::ext::intel::esimd::native::lsc {

/// The opcodes of the hardware's messages.
enum class atomic_op : std::uint8_t {
  inc = 0x08,
  dec = 0x09,
  load = 0x0a,
  store = 0x0b,
  add = 0x0c,
  sub = 0x0d,
  smin = 0x0e,
  smax = 0x0f,
  umin = 0x10,
  umax = 0x11,
  cmpxchg = 0x12,
  fadd = 0x13,
  fsub = 0x14,
  fmin = 0x15,
  fmax = 0x16,
  fcmpxchg = 0x17,
  bit_and = 0x18,
  bit_or = 0x19,
  bit_xor = 0x1a
};

} // namespace sycl::ext::intel::esimd::native::lsc

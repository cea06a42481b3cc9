// The forms of raw_send that take the whole message at run time.
#pragma once

#include <sycl/ext/intel/esimd/detail/messages.hpp>
#include <sycl/ext/intel/experimental/esimd/memory/lsc.hpp>

namespace sycl::ext::intel::experimental::esimd {

#define LANEWISE_MESSAGE_HEAD                                                                                \
  std::uint32_t extended_descriptor, std::uint32_t descriptor, std::uint8_t execution_size,                  \
      std::uint8_t unit, std::uint8_t /*payload_registers*/
#define LANEWISE_MESSAGE_TAIL                                                                                \
  std::uint8_t ends_thread = 0, std::uint8_t /*conditional*/ = 0,                                            \
               const intel::esimd::simd_mask<Lanes>&mask = 1
#define LANEWISE_MESSAGE                                                                                     \
  detail::message { unit, execution_size, ends_thread != 0, extended_descriptor, descriptor }

template <typename T, int N, int Lanes = 16>
LANEWISE_INLINE void raw_send(const intel::esimd::simd<T, N>& payload, LANEWISE_MESSAGE_HEAD,
                              LANEWISE_MESSAGE_TAIL) {
  detail::send(LANEWISE_MESSAGE, payload, mask);
}

template <typename R, int RN, typename T, int N, int Lanes = 16>
LANEWISE_INLINE intel::esimd::simd<R, RN>
raw_send(const intel::esimd::simd<R, RN>& old, const intel::esimd::simd<T, N>& payload, LANEWISE_MESSAGE_HEAD,
         std::uint8_t /*result_registers*/, LANEWISE_MESSAGE_TAIL) {
  return detail::receive(LANEWISE_MESSAGE, old, payload, mask);
}

template <typename T, int N, typename D, int DN, int Lanes = 16>
LANEWISE_INLINE void raw_sends(const intel::esimd::simd<T, N>& payload, const intel::esimd::simd<D, DN>& data,
                               LANEWISE_MESSAGE_HEAD, std::uint8_t /*data_registers*/,
                               LANEWISE_MESSAGE_TAIL) {
  detail::send(LANEWISE_MESSAGE, payload, data, mask);
}

/// No decoded message has both data and a result, so this returns `old`.
template <typename R, int RN, typename T, int N, typename D, int DN, int Lanes = 16>
LANEWISE_INLINE intel::esimd::simd<R, RN>
raw_sends(const intel::esimd::simd<R, RN>& old, const intel::esimd::simd<T, N>& payload,
          const intel::esimd::simd<D, DN>& data, LANEWISE_MESSAGE_HEAD, std::uint8_t /*data_registers*/,
          std::uint8_t /*result_registers*/, LANEWISE_MESSAGE_TAIL) {
  detail::send(LANEWISE_MESSAGE, payload, data, mask);
  return old;
}

#undef LANEWISE_MESSAGE
#undef LANEWISE_MESSAGE_TAIL
#undef LANEWISE_MESSAGE_HEAD

} // namespace sycl::ext::intel::experimental::esimd

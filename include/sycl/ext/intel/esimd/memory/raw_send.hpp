// Hand-built hardware messages. detail/messages.hpp lists those that are decoded; any other is refused.
//
// The register counts repeat what the descriptor and the vectors' sizes say, and are ignored.
#pragma once

#include <sycl/ext/intel/esimd/detail/messages.hpp>

namespace sycl::ext::intel::esimd {
namespace detail {
template <int ExecutionSize> using message_mask = simd_mask<(ExecutionSize > 0 ? ExecutionSize : 1)>;
}

#define LANEWISE_SEND_OPTIONS                                                                                \
  raw_send_eot End = raw_send_eot::not_eot, raw_send_sendc Conditional = raw_send_sendc::not_sendc

template <std::uint8_t ExecutionSize, std::uint8_t Unit, std::uint8_t PayloadRegisters, LANEWISE_SEND_OPTIONS,
          typename T, int N>
LANEWISE_INLINE void raw_send(const simd<T, N>& payload, std::uint32_t extended_descriptor,
                              std::uint32_t descriptor, const detail::message_mask<ExecutionSize>& mask = 1) {
  detail::check_message<Unit, End>();
  detail::send({Unit, ExecutionSize, false, extended_descriptor, descriptor}, payload, mask);
}

template <std::uint8_t ExecutionSize, std::uint8_t Unit, std::uint8_t PayloadRegisters,
          std::uint8_t ResultRegisters, LANEWISE_SEND_OPTIONS, typename R, int RN, typename T, int N>
LANEWISE_INLINE simd<R, RN> raw_send(const simd<R, RN>& old, const simd<T, N>& payload,
                                     std::uint32_t extended_descriptor, std::uint32_t descriptor,
                                     const detail::message_mask<ExecutionSize>& mask = 1) {
  detail::check_message<Unit, End>();
  return detail::receive({Unit, ExecutionSize, false, extended_descriptor, descriptor}, old, payload, mask);
}

template <std::uint8_t ExecutionSize, std::uint8_t Unit, std::uint8_t PayloadRegisters,
          std::uint8_t DataRegisters, LANEWISE_SEND_OPTIONS, typename T, int N, typename D, int DN>
LANEWISE_INLINE void raw_sends(const simd<T, N>& payload, const simd<D, DN>& data,
                               std::uint32_t extended_descriptor, std::uint32_t descriptor,
                               const detail::message_mask<ExecutionSize>& mask = 1) {
  detail::check_message<Unit, End>();
  detail::send({Unit, ExecutionSize, false, extended_descriptor, descriptor}, payload, data, mask);
}

/// No decoded message has both data and a result, so this returns `old`.
template <std::uint8_t ExecutionSize, std::uint8_t Unit, std::uint8_t PayloadRegisters,
          std::uint8_t DataRegisters, std::uint8_t ResultRegisters, LANEWISE_SEND_OPTIONS, typename R, int RN,
          typename T, int N, typename D, int DN>
LANEWISE_INLINE simd<R, RN> raw_sends(const simd<R, RN>& old, const simd<T, N>& payload,
                                      const simd<D, DN>& data, std::uint32_t extended_descriptor,
                                      std::uint32_t descriptor,
                                      const detail::message_mask<ExecutionSize>& mask = 1) {
  static_assert(ResultRegisters == 0, "raw_sends: messages with both data and a result are not supported");
  esimd::raw_sends<ExecutionSize, Unit, PayloadRegisters, DataRegisters, End>(
      payload, data, extended_descriptor, descriptor, mask);
  return old;
}

#undef LANEWISE_SEND_OPTIONS

} // namespace sycl::ext::intel::esimd

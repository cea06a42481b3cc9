// The GPU's approximate instructions, spelt as operations on whole vectors. Call them under LANEWISE_ON_GPU
// only: on a CPU the first would be a libm call for each element.
#pragma once

#include <lanewise/vector/math/notation.hpp>

#if defined(LANEWISE_GPU) && !defined(LANEWISE_PORTABLE)
#define LANEWISE_GPU_MATH 1

namespace lanewise::vector::math::gpu {

/// Becomes ex2.approx.
template <int N> LANEWISE_INLINE lanes<float, N> exp2(const lanes<float, N>& x) {
  if constexpr (native::is_long<float, N>)
    return native::by_chunks<float, native::chunk_length<float>>(LANEWISE_ON_CHUNKS(gpu::exp2), x);
  else
    return native::pack<float, N>(__builtin_elementwise_exp2(native::unpack(x)));
}

/// Becomes rsqrt.approx, as the plugin lets the back end estimate a division that is marked like this.
template <int N> LANEWISE_INLINE lanes<float, N> rsqrt(const lanes<float, N>& x) {
#pragma clang fp reciprocal(on)
  if constexpr (native::is_long<float, N>)
    return native::by_chunks<float, native::chunk_length<float>>(LANEWISE_ON_CHUNKS(gpu::rsqrt), x);
  else
    return native::pack<float, N>(1.0F / __builtin_elementwise_sqrt(native::unpack(x)));
}

} // namespace lanewise::vector::math::gpu

#endif

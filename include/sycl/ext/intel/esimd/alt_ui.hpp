// Free-function forms of simd's members.
#pragma once

#include <sycl/ext/intel/esimd/simd.hpp>

namespace sycl::ext::intel::esimd {

/// `if_true` where the mask is true, and `if_false` elsewhere.
template <typename T = detail::unstated, int N = 0, typename A, typename B, typename Mask,
          std::enable_if_t<detail::are_operands<A, B> || (N != 0 && detail::is_operand<A>), int> = 0>
LANEWISE_INLINE auto merge(const A& if_true, const B& if_false, const Mask& mask) {
  using element =
      typename detail::first_stated<T,
                                    detail::element_t<std::conditional_t<detail::is_vector<A>, A, B>>>::type;
  constexpr int length = detail::first_length<N, detail::common_length<A, B, Mask>()>();
  simd<element, length> result;
  result.merge(if_true, if_false, mask);
  return result;
}

} // namespace sycl::ext::intel::esimd

// SYCL's names for four functions of ESIMD vectors.
#pragma once

#include <sycl/ext/intel/esimd/math/extended.hpp>

namespace sycl {

#define LANEWISE_BUILTIN(name)                                                                               \
  template <int N>                                                                                           \
  LANEWISE_INLINE ext::intel::esimd::simd<float, N> name(const ext::intel::esimd::simd<float, N>& x) {       \
    return ext::intel::esimd::name(x);                                                                       \
  }
LANEWISE_BUILTIN(cos)
LANEWISE_BUILTIN(exp)
LANEWISE_BUILTIN(log)
LANEWISE_BUILTIN(sin)
#undef LANEWISE_BUILTIN

} // namespace sycl

// SYCL 2020, 4.17.5 and 4.17.6: functions that may trade accuracy for speed. Here they keep it.
#pragma once

#include <sycl/builtins/math.hpp>

namespace sycl {

namespace native {

using sycl::cos;
using sycl::exp;
using sycl::exp10;
using sycl::exp2;
using sycl::log;
using sycl::log10;
using sycl::log2;
using sycl::rsqrt;
using sycl::sin;
using sycl::sqrt;
using sycl::tan;

LANEWISE_FORMULA(divide, LANEWISE_XY, x / y)
LANEWISE_FORMULA(recip, LANEWISE_X, 1 / x)
LANEWISE_FORMULA(powr, LANEWISE_XY, sycl::pow(x, y))

} // namespace native

namespace half_precision {
using namespace native;
} // namespace half_precision

} // namespace sycl

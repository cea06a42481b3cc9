// The kernels in this folder are written as for an Intel GPU, and know nothing of the device that runs them.
#pragma once

#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

namespace lanewise::bench::kernels {

namespace esimd = sycl::ext::intel::esimd;
using esimd::block_load;
using esimd::block_store;
using esimd::simd;
using sycl::half;

} // namespace lanewise::bench::kernels

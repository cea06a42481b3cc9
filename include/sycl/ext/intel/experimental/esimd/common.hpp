#pragma once

#include <sycl/ext/intel/esimd/memory_properties.hpp>
#include <sycl/ext/intel/esimd/native/common.hpp>

namespace sycl::ext::intel::experimental::esimd {

namespace detail {
using namespace intel::esimd::detail;
}

using cache_hint = intel::esimd::cache_hint;

/// The size of an element in memory. `u8u32` and `u16u32` widen to 32 bits in the vector; `u16u32h` uses
/// their top half.
enum class lsc_data_size : std::uint8_t { default_size, u8, u16, u32, u64, u8u32, u16u32, u16u32h };

enum class split_barrier_action : std::uint8_t { wait, signal };

} // namespace sycl::ext::intel::experimental::esimd

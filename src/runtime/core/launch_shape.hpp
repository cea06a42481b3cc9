#pragma once

#include "runtime/core/device_list.hpp"

#include <lanewise/detail/action.hpp>

namespace lanewise::runtime {

/// The product, or SIZE_MAX if that overflows.
std::size_t volume(const std::size_t (&extent)[3]);

/// Fills in `launch.shape`, and returns false if it has no work-items. Throws what SYCL says for an index
/// space that the kernel or the device cannot take.
bool shape_launch(kernel_launch& launch, const detail::launch_request& request, const device_impl& device);

} // namespace lanewise::runtime

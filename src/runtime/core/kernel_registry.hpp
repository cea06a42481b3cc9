// What the runtime knows of kernels apart from any launch.
#pragma once

#include "runtime/core/device_list.hpp"

#include <string_view>

namespace lanewise::runtime {

/// The kernel's name within its descriptor's signature. Safe in a signal handler.
std::string_view kernel_name_in(std::string_view signature) noexcept;

/// Whether the program has code for the kernel that `target` can run.
bool can_run(const detail::kernel_descriptor& kernel, const device_impl& target);

} // namespace lanewise::runtime

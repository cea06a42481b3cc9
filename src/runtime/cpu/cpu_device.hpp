#pragma once

#include "runtime/core/backend.hpp"

#include <memory>

namespace lanewise::runtime::cpu {

/// Reads the CPU's settings from the environment, and sizes the worker pool.
std::unique_ptr<backend_device> make_cpu_device();

} // namespace lanewise::runtime::cpu

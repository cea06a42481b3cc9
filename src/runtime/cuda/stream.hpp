#pragma once

#include "runtime/cuda/kernels.hpp"

namespace lanewise::runtime::cuda {

std::unique_ptr<gpu_stream> make_stream(context& gpu, kernel_cache& kernels);

} // namespace lanewise::runtime::cuda

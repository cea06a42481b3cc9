// A libcuda.so.1 whose memory is the host's, and whose kernels are only recorded.
#pragma once

#include "device/abi.hpp"
#include "runtime/cuda/driver.hpp"

#include <vector>

struct fake_driver {
  using status = lanewise::runtime::cuda::status;

  struct grid {
    unsigned blocks;
    unsigned group_size;
    unsigned groups_per_block;
    unsigned shared_bytes;
    lanewise::gpu::launch parameters;
  };

  // What a test may set.
  status on_init = status::success;
  status on_compile = status::success;
  status on_wait = status::success;
  int version = 12040;
  int major_version = 9;
  int max_shared_bytes = 227 * 1024;
  std::size_t free_bytes = 1 << 20;
  /// What a kernel takes when the compiler is given no limit.
  unsigned registers = 32;

  // What the back end did.
  std::vector<grid> grids;
  std::vector<unsigned> register_limits;
  std::vector<std::string> linked;
  int links_started = 0;
  int managed_allocations = 0;
  int live_allocations = 0;
};

extern fake_driver fake;

// A problem is a kernel with its sizes, its random input and a check of its output. Every benchmark program
// draws on this one list.
#pragma once

#include "operands.hpp"

#include <sycl/sycl.hpp>

#include <functional>

namespace lanewise::bench {

/// `small` is for tests. The others outgrow the caches of their devices, unless the kernel is compute-bound.
enum class scale : std::uint8_t { small, cpu, gpu };

template <typename T> constexpr T pick(scale size, T small, T cpu, T gpu) {
  return size == scale::small ? small : size == scale::cpu ? cpu : gpu;
}

/// The functions share ownership of the memory that the operands point to.
struct problem {
  operands::any operands;
  /// What one run must do at the least: bytes moved for "GB/s", else arithmetic operations.
  double work;
  const char* units;
  /// Submits the ESIMD kernels, and gives the last one's event.
  std::function<sycl::event()> submit;
  /// Overwrites the output, so that a run which does nothing cannot pass.
  std::function<void()> spoil_output;
  /// Compares the output with a scalar reference, and prints the first difference.
  std::function<bool()> output_is_right;
};

/// The queue must be in order, and outlive the problem.
using problem_maker = problem(sycl::queue& queue, scale size);

namespace problems {

problem_maker triad, rms_norm, softmax, transpose, stencil;
problem_maker int4_gemv, histogram, prefix_sum, compaction, dot_products;
problem_maker gemm, attention;

struct entry {
  const char* name;
  problem_maker* make;
};

inline constexpr entry all[] = {{"triad", triad},
                                {"rms_norm", rms_norm},
                                {"softmax", softmax},
                                {"int4_gemv", int4_gemv},
                                {"transpose", transpose},
                                {"histogram", histogram},
                                {"prefix_sum", prefix_sum},
                                {"compaction", compaction},
                                {"stencil", stencil},
                                {"dp4a", dot_products},
                                {"gemm", gemm},
                                {"attention", attention}};

} // namespace problems
} // namespace lanewise::bench

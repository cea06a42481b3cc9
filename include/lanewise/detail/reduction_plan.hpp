// How the run-time library divides a launch with reductions.
#pragma once

#include <cstddef>

namespace lanewise::detail {

struct reduction_plan {
  /// The workspace and each slot in it start on a multiple of this, so workers share no cache line.
  static constexpr std::size_t alignment = 256;

  /// Device memory that is zero when the kernel starts: a counter, and then slots for partial results. The
  /// back end fills this in.
  char* workspace;
  std::size_t slots;
  /// The size of the program's index space.
  std::size_t items;
  /// For a range: how many items each work-item takes. On a GPU, the first `extra` take one more.
  std::size_t share;
  std::size_t extra;
  /// For an nd_range on the CPU: the slots of each worker, a power of two.
  std::size_t slots_per_worker;
};

} // namespace lanewise::detail

// The problems again, in CUDA. A baseline only enqueues its work. Errors are thrown as std::runtime_error.
#pragma once

#include "../baseline.hpp"

namespace lanewise::bench::cuda {

/// Attention has none.
baselines baselines_for(const operands::any& problem);
/// Copies `b` to `a`.
baseline copy_within(const operands::triad& arrays);

void wait();
/// The device's time for one of `count` runs in a row.
double seconds_per_run(const baseline& what, int count);

/// Launches an empty kernel and waits for it, through the driver API alone.
std::function<void()> empty_launch();

} // namespace lanewise::bench::cuda

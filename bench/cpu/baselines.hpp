// The problems again, written by hand with AVX2 and OpenMP, and with AVX-512 where arithmetic is the limit.
// Each is free to use a better algorithm for a CPU than the kernel's, and its preparation is timed with it.
#pragma once

#include "../baseline.hpp"

#include <sched.h>

namespace lanewise::bench::avx2 {

baselines baselines_for(const operands::triad& p);
baselines baselines_for(const operands::rms_norm& p);
baselines baselines_for(const operands::softmax& p);
baselines baselines_for(const operands::transpose& p);
baselines baselines_for(const operands::stencil& p);
baselines baselines_for(const operands::attention& p);
/// OpenBLAS has no halves, so it is handed floats that were converted beforehand.
baselines baselines_for(const operands::gemm& p);

baselines baselines_for(const operands::int4_gemv& p);
baselines baselines_for(const operands::histogram& p);
baselines baselines_for(const operands::prefix_sum& p);
baselines baselines_for(const operands::compaction& p);
baselines baselines_for(const operands::dot_products& p);

/// Each baseline twice: with OpenMP's static schedule, and with its guided one.
baselines in_both_schedules(const baselines& all);

/// Of OpenMP and OpenBLAS.
void set_threads(int count);
/// The first mask is left for the main thread.
void pin_openblas(std::vector<cpu_set_t> cores);

} // namespace lanewise::bench::avx2

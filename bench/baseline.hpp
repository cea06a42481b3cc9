#pragma once

#include "problems/operands.hpp"

#include <functional>
#include <vector>

namespace lanewise::bench {

/// One way to solve a problem without Lanewise. Of a problem's baselines, the fastest counts.
struct baseline {
  const char* name;
  std::function<void()> run;
  /// Its stores bypass the cache.
  bool streams = false;
  /// The cache that it prefetches into, or 0.
  int prefetch_level = 0;
  /// Its threads claim work as they go, which pays when some run more slowly than others.
  bool is_guided = false;
};

using baselines = std::vector<baseline>;

} // namespace lanewise::bench

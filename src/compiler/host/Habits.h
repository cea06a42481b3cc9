// What each family of processors prefers, above all in prefetching. These were measured.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// The defaults suit Zen 5 and the Xeons from Sapphire Rapids on.
struct Habits {
  /// Otherwise a loop that only waits for memory runs faster with the processor's own prefetcher alone.
  bool FetchesLightLoops = true;
  /// Otherwise stores fetch their own lines well enough while they come steadily and in order.
  bool FetchesSteadyOutput = false;
  /// Whether lines are better fetched only as far as the second cache, which can wait for more at once.
  bool UsesSecondCache = false;
  /// Whether tiles are fetched as Relay.cpp does, or simply one ahead.
  bool RelaysTiles = true;
  /// How far ahead all of a loop's sequential runs reach together, to outlast the memory's latency.
  std::size_t LeadBytes = 8192;
  /// Whether halves become floats in units that multiply-adds leave idle.
  bool WidensForFree = false;

  /// Follows `-mtune`, or else `-march`.
  static Habits of(const llvm::Function& F);
};

} // namespace lanewise

// How each family of processors likes to be prefetched for. These were measured, and the differences are
// large.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

struct Habits {
  /// Otherwise a loop that only waits for memory runs faster with the processor's own prefetcher alone.
  bool FetchesLightLoops;
  /// Whether lines are better fetched only as far as the second cache, which can wait for more at once.
  bool UsesSecondCache;
  /// Whether tiles are fetched as Relay.cpp does, or simply one ahead.
  bool RelaysTiles;

  /// Follows `-mtune`, or else `-march`.
  static Habits of(const llvm::Function& F);
};

} // namespace lanewise

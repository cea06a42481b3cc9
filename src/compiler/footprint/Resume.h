// A kernel with many groups runs in parts as it is. One with a single group, such as the task that scans the
// totals between two passes over an array, would hold up all that follows until all before it had ended. So
// its loop is run in parts instead.
#pragma once

#include "compiler/footprint/Uses.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace lanewise {

/// The kernel's only outer loop, if it walks through memory, the group's id does not, and what comes before
/// it can be repeated. Otherwise null.
const llvm::Loop* findResumableLoop(const KernelUses& Uses, const llvm::LoopInfo& Loops,
                                    llvm::ScalarEvolution& Evolution);

/// Adds a `footprint::resume` for that loop to its module.
llvm::Function* makeResumable(const llvm::Loop& L);

} // namespace lanewise

#pragma once

#include "compiler/host/Leads.h"

namespace lanewise {

/// Whether the runs look like rows of a tile, which the work-items of `L` share out among them.
bool areRowsOfTile(llvm::ArrayRef<Run> Runs, const llvm::Loop& L, llvm::ScalarEvolution& Evolution);

/// The lines to fetch after `Position`, where all the runs' addresses are known.
llvm::SmallVector<Line> relayedLines(llvm::ArrayRef<Run> Runs, Cache Level, llvm::Instruction& Position);

} // namespace lanewise

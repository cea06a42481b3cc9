// The back end's schedulers interleave independent chains to hide latency, which an out-of-order processor
// does anyway, and then run out of registers. They stop only at the end of a block.
#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Asks that what comes before `Position` be scheduled apart from what follows.
void keepOrderAt(llvm::Instruction& Position);

/// Ends a block at each such place, and stores lines a register at a time. It runs last, so that the other
/// passes see whole blocks and lines.
struct KeepOrderPass : llvm::PassInfoMixin<KeepOrderPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

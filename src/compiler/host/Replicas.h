#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Kernels spread a figure for each row across the row, and go on computing with the copies. This does that
/// arithmetic once for each row, and spreads its results.
struct NarrowReplicasPass : llvm::PassInfoMixin<NarrowReplicasPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

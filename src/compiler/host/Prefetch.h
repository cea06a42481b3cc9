#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// In loops that load or store long blocks, prefetches the blocks that follow.
struct PrefetchBlocksPass : llvm::PassInfoMixin<PrefetchBlocksPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// VNNI adds its products to an accumulator for nothing, but `dp4a` gives it zero, so that a loop need not
/// wait for its latency. Products that end in the same sum can still accumulate into each other.
struct ChainDotsPass : llvm::PassInfoMixin<ChainDotsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

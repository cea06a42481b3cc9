#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Turns the long steps of a prefix sum into a running total of its pieces.
struct ChainScansPass : llvm::PassInfoMixin<ChainScansPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

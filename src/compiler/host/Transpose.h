#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Finds shuffles that together transpose loaded rows, and does that in one go.
struct TransposeRowsPass : llvm::PassInfoMixin<TransposeRowsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

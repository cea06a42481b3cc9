#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Gathers that take neighbouring columns of a matrix, or the members of an array of structures, become loads
/// of short rows and a transposition: a quarter of the loads, and half of the shuffles.
struct MergeColumnsPass : llvm::PassInfoMixin<MergeColumnsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

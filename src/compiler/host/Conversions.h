#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Zen 3 can widen halves while both of its multipliers stay busy, but only if the conversions come in pairs.
/// Single ones among the multiply-adds lose all the gain, so this keeps a row's two together.
struct PairConversionsPass : llvm::PassInfoMixin<PairConversionsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

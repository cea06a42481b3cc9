#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Where a function converts long vectors from memory into stack slots in the same way many times, calls one
/// copy of that code instead.
struct OutlineConversionsPass : llvm::PassInfoMixin<OutlineConversionsPass> {
  static llvm::PreservedAnalyses run(llvm::Module& M, llvm::ModuleAnalysisManager& Analyses);
};

} // namespace lanewise

#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// With AVX-512, a register holds every value that a function of four bits can have, and one permutation
/// looks them up. That replaces the arithmetic that unpacks a low nibble.
struct LookUpNibblesPass : llvm::PassInfoMixin<LookUpNibblesPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

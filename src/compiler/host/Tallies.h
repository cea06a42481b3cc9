#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// A histogram counts the first byte of many words, then the second, and so on. The order of the increments
/// cannot matter, so this puts them in the order of the input, where one load serves several.
struct SortTalliesPass : llvm::PassInfoMixin<SortTalliesPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

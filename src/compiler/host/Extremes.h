#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// On x86, `min` and `max` test their first operand for NaN, which triples their cost. A running maximum that
/// starts from a number can never be one, but LLVM does not follow it far enough to see that.
struct DropNanTestsPass : llvm::PassInfoMixin<DropNanTestsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

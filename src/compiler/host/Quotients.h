#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// CPUs divide integers one lane at a time. A quotient of doubles, cut to a whole number, is the same for
/// operands of up to 32 bits. Constant divisors are left to LLVM, which multiplies.
struct DivideAsDoublesPass : llvm::PassInfoMixin<DivideAsDoublesPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

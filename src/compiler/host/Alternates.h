#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// In AVX2, takes two registers apart into even and odd lanes by first exchanging their halves. LLVM crosses
/// the halves last, with `vpermpd`, which on Zen 2 and 3 is two operations and twice as slow.
struct SeparateAlternatesPass : llvm::PassInfoMixin<SeparateAlternatesPass> {
  static llvm::PreservedAnalyses run(llvm::Function& F, llvm::FunctionAnalysisManager& Analyses);
};

} // namespace lanewise

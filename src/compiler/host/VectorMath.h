#pragma once

#include <llvm/IR/PassManager.h>

namespace lanewise {

/// Tells the loop vectoriser of glibc's vector math functions, within kernels only. A call to the C library
/// would otherwise keep a range kernel scalar.
struct OfferVectorMathPass : llvm::PassInfoMixin<OfferVectorMathPass> {
  static llvm::PreservedAnalyses run(llvm::Module& M, llvm::ModuleAnalysisManager& Analyses);
};

} // namespace lanewise
